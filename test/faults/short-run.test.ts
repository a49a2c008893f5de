import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { describeFabric } from '../support/fabric';
import { describeMinio } from '../support/minio';

const RUN = resolve(__dirname, 'run.js');

// Only against a run that hangs: how long one takes depends on the machine.
jest.setTimeout(15 * 60_000);

let child: ChildProcess | undefined;

afterEach(async () => {
  // It stops what it has started when it is asked to end.
  if (child?.kill('SIGTERM')) await once(child, 'exit');
});

async function expectToSurvive(args: string[], faults: string[]) {
  child = spawn(process.execPath, [RUN, '--short', '--json', '--seed', '1', ...args]);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'exit'),
  ]);
  if (stdout === '') throw new Error(`The run broke off:\n${stderr}`);
  const { trials, skipped }: Record<string, Record<string, unknown>[]> = JSON.parse(stdout);
  for (const { name, why } of skipped) {
    // Straight to stderr, since Jest can be told to hide the console.
    process.stderr.write(`\n*** SKIPPED, NOT PASSED: ${name}\n*** ${why}\n\n`);
  }
  if (trials.length === 0) return;

  const [{ violations, folder, faults: struck }] = trials;
  expect({ violations, folder }).toEqual({ violations: [], folder: null });
  const names = [...(struck as { name: string }[]), ...skipped].map(({ name }) => name);
  expect(names.sort()).toEqual(faults);
  expect(status).toBe(0);
}

test('the embedded ledger keeps its promises under kill -9, lost replies and a full disk', () =>
  expectToSurvive(['--ledger', 'embedded'], ['drop-replies', 'full-disk', 'kill-gateway']));

describeFabric('a fault run on Fabric', () => {
  describeMinio('a fault run with two S3 stores', () => {
    test('the market keeps its promises while each layer loses a process', () =>
      expectToSurvive(
        ['--ledger', 'fabric'],
        ['drop-replies', 'kill-gateway', 'kill-leader', 'kill-primary', 'pause-peer'],
      ));
  });
});
