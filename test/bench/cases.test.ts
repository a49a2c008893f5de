// Says nothing of speed: only that each benchmark still fits the product. A case asserts that its
// own work was done. To run one alone: BENCH_TINY=1 npm run bench -- NAME
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { type Ending, environment, type Started, startNode } from '../support/process';
import { announceSkip } from '../support/programs';

interface Result {
  case: string;
  figures: { median: number; isMet?: boolean }[];
}

/** Only against a run that hangs. */
const RUN_TIMEOUT_MS = 45 * 60_000;

const NAMES = readdirSync(join(__dirname, 'cases'))
  .map((file) => parse(file).name)
  .filter((name) => name !== 'index');

let folder: string;
let run: Started;
let ending: Ending;
let results: Result[];

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'hps-chart-'));
  const args = [
    join(__dirname, 'run.js'),
    ...NAMES,
    '--json',
    '--chart',
    join(folder, 'chart.svg'),
  ];
  run = startNode(args, { env: environment({ BENCH_TINY: '1', BENCH_KEEP: undefined }) });
  ending = await run.ended;
  if (ending.stdout === '') throw new Error(`The run broke off:\n${ending.stderr}`);
  ({ results } = JSON.parse(ending.stdout));
  for (const [, name, why] of ending.stderr.matchAll(/^SKIPPED (.+?): (.+)$/gm)) {
    announceSkip(`the benchmark ${name}`, why!);
  }
}, RUN_TIMEOUT_MS);

afterAll(async () => {
  // It stops what it has started when it is asked to end.
  await run.stop();
  rmSync(folder, { recursive: true });
});

const figuresOf = (name: string) => results.find((result) => result.case === name)?.figures;

test.each(NAMES)('%s does its work, or says why it cannot run here', (name) => {
  const said = ending.stderr.split(/^Running /m).find((part) => part.startsWith(`${name} on `));
  if (said === undefined)
    expect(ending.stderr).toMatch(new RegExp(`^SKIPPED (${name} |fabric)`, 'm'));
  else expect(figuresOf(name) ?? said).toEqual(expect.arrayContaining([expect.anything()]));
});

test('the run reports, draws, and fails only for a target that was missed', () => {
  expect(ending.stderr).not.toMatch(/^FAILED/m);
  const [orders] = figuresOf('embedded')!;
  expect(orders).toMatchObject({ unit: 'a second', samples: [orders!.median] });
  expect(orders!.median).toBeGreaterThan(0);
  const hasMissed = results.some(({ figures }) => figures.some(({ isMet }) => isMet === false));
  expect(ending.status).toBe(hasMissed ? 1 : 0);
  expect(readFileSync(join(folder, 'chart.svg'), 'utf8')).toContain('Embedded, 1,000 sellers');
});
