import { resolve } from 'node:path';
import { describeFabric } from '../support/fabric';
import { describeMinio } from '../support/minio';
import { type Started, startNode } from '../support/process';
import { announceSkip } from '../support/programs';

const RUN = resolve(__dirname, 'run.js');

// Only against a run that hangs: how long one takes depends on the machine.
jest.setTimeout(15 * 60_000);

let run: Started | undefined;

// It stops what it has started when it is asked to end.
afterEach(() => run?.stop());

async function expectToSurvive(args: string[], faults: string[]) {
  run = startNode([RUN, '--short', '--json', '--seed', '1', ...args]);
  const { status, stdout, stderr } = await run.ended;
  if (stdout === '') throw new Error(`The run broke off:\n${stderr}`);
  const { trials, skipped }: Record<string, Record<string, unknown>[]> = JSON.parse(stdout);
  for (const { name, why } of skipped) announceSkip(String(name), String(why));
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

    test("trading goes on while a witness's host and then the Raft leader's are cut off", () =>
      expectToSurvive(['--ledger', 'hosts'], ['cut-witness-and-leader']));
  });
});
