import { spawnSync } from 'node:child_process';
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
