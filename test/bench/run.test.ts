import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure, ratio } from './harness/figures';

const bench = (...args: string[]) =>
  spawnSync(process.execPath, [join(__dirname, 'run.js'), ...args], { encoding: 'utf8' });

test('a ratio is the median of each run against its own baseline, and can miss its target', () => {
  const against = (target) => ratio('r', [10, 90, 40], [5, 10, 10], target);
  expect(against({ least: 4 })).toMatchObject({ median: 4, min: 2, max: 9, isMet: true });
  expect(against({ least: 4.1 }).isMet).toBe(false);
  expect(against({ most: 3.9 }).isMet).toBe(false);
  expect(() => figure('nothing', 'ms', [NaN])).toThrow('was not measured');
});

// It says nothing of speed: only that the benchmark still fits the product.
test('a case runs, reports and draws', () => {
  const folder = mkdtempSync(join(tmpdir(), 'hps-chart-'));
  try {
    const chart = join(folder, 'chart.svg');
    const run = bench('embedded', '--runs', '1', '--seconds', '1', '--json', '--chart', chart);
    expect(run.stderr).not.toMatch(/Error/);
    const [{ figures }] = JSON.parse(run.stdout).results;
    expect(figures[0]).toMatchObject({ unit: 'a second', samples: [figures[0].median] });
    expect(figures[0].median).toBeGreaterThan(0);
    expect(run.status).toBe(figures.some(({ isMet }) => isMet === false) ? 1 : 0);
    expect(readFileSync(chart, 'utf8')).toContain('Embedded ledger, 1,000 sellers');
  } finally {
    rmSync(folder, { recursive: true });
  }
}, 180_000);

test.each([
  [['speed'], 'orders, http'],
  [['orders', '--ledger', 'embedded'], 'No case among orders runs on'],
  [['embedded', '--chart', '/no/such/chart.svg'], 'there is no folder /no/such'],
  [['startup', '--chart', 'chart.svg'], '--chart needs one of'],
  [['embedded', '--runs', '50'], 'would run out of photos'],
])('%j is refused before anything is measured', (args, reason) => {
  const { status, stdout, stderr } = bench(...args);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toContain(reason);
});
