import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';
import { homePath } from './home';
import { PendingRequest } from './pending';
import { checkProfileIsFree, profileNames, readProfile, saveProfile } from './profiles';

beforeEach(() => {
  process.env.HYPERPUBSUB_HOME = mkdtempSync(join(tmpdir(), 'hps-home-'));
});
afterEach(() => rmSync(homePath(), { recursive: true }));

describe('profiles', () => {
  const pia = { account: 'pia', network: 'one', gateways: ['http://a.test'], token: 'first' };
  const tokens = async () =>
    Object.fromEntries(
      await Promise.all(
        (await profileNames()).map(async (name) => [name, (await readProfile(name)).token]),
      ),
    );

  test('are readable by their owner only', async () => {
    await saveProfile('pia', pia);
    expect(statSync(homePath('profiles', 'pia.json')).mode & 0o777).toBe(0o600);
    expect(statSync(homePath('profiles')).mode & 0o777).toBe(0o700);
  });

  test.each([
    ['the same account', {}, { pia: 'second' }],
    ['another account', { account: 'cal' }, { pia: 'first', 'pia-2': 'second' }],
    [
      'another market',
      { network: 'two', gateways: ['http://b.test'] },
      { pia: 'first', 'pia-2': 'second' },
    ],
    ['a new market at the same address', { network: 'two' }, { pia: 'second', 'pia-2': 'first' }],
  ])('make room for a key of %s', async (_, changes, expected) => {
    await saveProfile('pia', pia);
    await saveProfile('pia', { ...pia, ...changes, token: 'second' });
    expect(await tokens()).toEqual(expected);
  });

  test('saved at once under one name all survive', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    await Promise.all(
      names.map((name) => saveProfile('desk', { ...pia, account: name, token: name })),
    );
    expect(Object.values(await tokens()).sort()).toEqual(names);
  });

  test("named outright are refused if they hold another account's key", async () => {
    await saveProfile('desk', pia);
    await expect(checkProfileIsFree('desk', { ...pia, account: 'cal' })).rejects.toThrow(
      'key of pia',
    );
  });

  test.each([
    ['{"format":2}', 'newer hyperpubsub'],
    ['{"format":1}', 'is damaged'],
    ['{"form', 'is damaged'],
  ])('that hold %s are neither used nor replaced', async (content, message) => {
    await saveProfile('pia', pia);
    writeFileSync(homePath('profiles', 'pia.json'), content);
    await expect(saveProfile('pia', pia)).rejects.toThrow(message);
  });

  test('cannot be named with a path', async () => {
    await expect(saveProfile('../x', pia)).rejects.toThrow('A profile is named');
  });
});

describe('a pending request', () => {
  const unknown = new OutcomeUnknownError('lost', 'id');
  const unreachable = new UnreachableError('down');
  const refused = new RefusalError('insufficient_coins', 'poor');
  const unread = new RefusalError('wrong_password', 'typo');

  async function run(fresh: string, failure?: Error) {
    let sent;
    const error = await new PendingRequest<string>('command')
      .send(fresh, async ({ requestId }, kept) => {
        sent = { requestId, kept, onDisk: readdirSync(homePath('pending')).length };
        if (failure) throw failure;
      })
      .catch((thrown) => thrown);
    return { sent, error };
  }

  test.each([
    ['an answer', [undefined], false],
    ['a refusal', [refused], false],
    ['reaching no gateway', [unreachable], false],
    ['an unknown outcome', [unknown], true],
    ['an unknown outcome and then no gateway', [unknown, unreachable], true],
    ['an unknown outcome and then a mistyped password', [unknown, unread], true],
    ['an unknown outcome and then a refusal', [unknown, refused], false],
    ['an unknown outcome and then an answer', [unknown, undefined], false],
  ])('after %s (%#) is reused only if still open', async (_, failures, reused) => {
    const runs = [];
    for (const failure of failures) runs.push(await run('old key', failure));
    const { sent } = await run('new key');

    expect(runs[0].sent.onDisk).toBe(1);
    expect(sent.requestId === runs[0].sent.requestId).toBe(reused);
    expect(sent.kept).toBe(reused ? 'old key' : 'new key');
    expect(readdirSync(homePath('pending'))).toEqual([]);
  });

  test('stays unknown when its repeat reaches no gateway', async () => {
    await run('key', unknown);
    expect((await run('key', unreachable)).error).toBeInstanceOf(OutcomeUnknownError);
  });
});
