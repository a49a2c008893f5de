import { longestPauses } from './pauses';

const call = (client: string, ...attempts: [number, number, string][]) => ({
  client,
  kind: 'publish',
  attempts: attempts.map(([startedAt, endedAt, answer]) => ({
    startedAt,
    endedAt,
    answer,
    value: { id: `asset${startedAt}` },
  })),
});

test.each([
  ['spans the retries of a call', [call('pia', [90, 120, 'unknown'], [130, 160, 'done'])], 70],
  [
    'runs on when a client gives up and does something else',
    [call('pia', [100, 120, 'unreachable']), call('pia', [130, 160, 'refused'])],
    60,
  ],
  ['ends with an answer', [call('pia', [100, 120, 'done']), call('pia', [130, 160, 'done'])], 30],
  ["is one client's", [call('pia', [100, 120, 'unknown']), call('pau', [130, 160, 'done'])], 30],
  ['leaves out other times', [call('pia', [0, 99, 'done']), call('pia', [201, 300, 'done'])], 0],
])('a pause %s', (_, operations, callMs) => {
  expect(longestPauses({ operations, readers: [] }, 100, 200).callMs).toBe(callMs);
});

test("a reader's lag counts from when anybody first knew of the entry", () => {
  const seenAt = (at: number) => ({ entries: [{ type: 'published', asset: 'asset100', at }] });
  const operations = [call('pia', [100, 130, 'done'])];
  const lag = (...readers: object[]) => longestPauses({ operations, readers }, 100, 200).readerMs;

  expect(lag(seenAt(180))).toBe(50);
  expect(lag(seenAt(180), seenAt(110))).toBe(70);
});
