import { doubling, fewAttempts, retry } from './retry';

const failing = (times: number) => {
  let calls = 0;
  return jest.fn(async () => (++calls > times ? 'done' : Promise.reject(new Error(`${calls}`))));
};

test('a step is repeated until it works, or the attempts are used up', async () => {
  expect(await retry(failing(2), fewAttempts(3, 1))).toBe('done');
  await expect(retry(failing(3), fewAttempts(3, 1))).rejects.toThrow('3');
});

test('a failure that cannot pass is not repeated', async () => {
  const never = fewAttempts(3, 1, () => false);
  await expect(retry(failing(1), never)).rejects.toThrow('1');
});

test('a signal ends the pause, and the last failure stands', async () => {
  const stop = new AbortController();
  const policy = () => (setImmediate(() => stop.abort()), 3_600_000);
  await expect(retry(failing(1), policy, stop.signal)).rejects.toThrow('1');
});

test('pauses double up to the longest', () => {
  expect([0, 1, 2, 2000].map((failures) => doubling(failures, 10, 30))).toEqual([10, 20, 30, 30]);
});
