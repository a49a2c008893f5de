import { LedgerError } from '../../network/ledger';
import { RefusalError } from '../../protocol/refusals';
import { unavailable } from './lane';
import { trackingOutcome } from './tracking-outcome';

const committer = { request: async () => ({ ok: true, value: null }) as never };
const lost = new LedgerError('unavailable', 'the peer died');
const refusal = new RefusalError('insufficient_coins', 'too few');

const failWith = (error: Error, afterCommit: boolean) =>
  trackingOutcome({ committer }, async ({ committer: tracked }) => {
    if (afterCommit) await tracked.request({} as never);
    throw error;
  });

test.each([lost, unavailable(), new Error('ENOSPC')])('%s after a commit is unknown', (cause) =>
  expect(failWith(cause, true)).rejects.toMatchObject({ code: 'outcome_unknown', cause }),
);

test('a failure before any commit, and a refusal after one, stay as they are', async () => {
  await expect(failWith(lost, false)).rejects.toBe(lost);
  await expect(failWith(refusal, true)).rejects.toBe(refusal);
});
