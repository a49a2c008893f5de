import { OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';
import { retrying } from './retry';

function policy(retries: number, onRetry = jest.fn(), signal = new AbortController().signal) {
  return { retries, signal, onRetry, firstPauseMs: 1 };
}

test('a dropped link is tried again, after ever longer pauses', async () => {
  const step = jest
    .fn()
    .mockRejectedValueOnce(new UnreachableError('down'))
    .mockRejectedValueOnce(new OutcomeUnknownError('cut', 'id'))
    .mockRejectedValueOnce(new RefusalError('upload_incomplete', 'cut'))
    .mockResolvedValue('done');
  const onRetry = jest.fn();
  expect(await retrying(policy(3, onRetry), step)).toBe('done');
  expect(onRetry.mock.calls).toEqual([[1], [2], [4]]);
});

test.each([
  [new UnreachableError('down'), 3],
  [new RefusalError('invalid_image', 'damaged'), 1],
])('%s stands after %i attempts', async (error, attempts) => {
  const step = jest.fn().mockRejectedValue(error);
  await expect(retrying(policy(2), step)).rejects.toBe(error);
  expect(step).toHaveBeenCalledTimes(attempts);
});

test('stopping ends the pause, with the failure of the link', async () => {
  const stopping = new AbortController();
  const step = jest.fn().mockRejectedValue(new UnreachableError('down'));
  const endless = policy(
    Infinity,
    jest.fn(() => stopping.abort()),
    stopping.signal,
  );
  await expect(retrying(endless, step)).rejects.toThrow('down');
  expect(step).toHaveBeenCalledTimes(1);
});
