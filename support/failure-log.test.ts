import pino from 'pino';
import { LedgerError } from '../network/ledger';
import { Background } from './background';
import { Committer } from '../gateway/commit/committer';

function keptLog() {
  const lines: string[] = [];
  const write = (line: string) => {
    const { msg, err, failures } = JSON.parse(line);
    lines.push(`${msg}: ${err?.message ?? failures}`);
  };
  return { lines, log: pino({}, { write }) };
}

test('a job logs each cause once, its recovery once, and a later failure again', async () => {
  const { lines, log } = keptLog();
  const background = new Background(log);
  const rounds = ['timeout 1', 'timeout 2', 'refused', 'timeout 3', '', '', 'refused'];
  await new Promise<void>((done) => {
    background.repeat('relaying', 0, () => {
      const failure = rounds.shift();
      if (failure) throw new Error(failure);
      if (failure === undefined) done();
    });
  });
  await background.stop();
  expect(lines.slice(0, 4)).toEqual([
    'relaying failed: timeout 1',
    'relaying failed: refused',
    'relaying works again: 4',
    'relaying failed: refused',
  ]);
});

test('a lane logs an outage once, however often it retries', async () => {
  const { lines, log } = keptLog();
  let tries = 0;
  const submit = async () => {
    if (++tries <= 5) throw new LedgerError('unavailable', 'no peer');
    return { result: '[{"ok":true,"value":null}]' };
  };
  const committer = new Committer({ submit } as never, log, {
    deadlineMs: 20_000,
    retryPauseMs: 1,
  });
  await committer.step({ step: 'reference.free', mint: 1 });
  committer.close();
  expect(lines).toEqual([
    'committing on admin failed: no peer',
    'committing on admin works again: 5',
  ]);
});
