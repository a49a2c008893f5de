import { payouts, runs } from '../../chaincode/trades/tables';
import { FIRST_ADMIN } from '../../protocol/account';
import type { Payout } from '../../protocol/accounting';
import { RefusalError } from '../../protocol/refusals';
import { adoptStaged, dropStaged } from '../accounts/staging';
import { created, ok, type Reply } from '../http/route';
import type { Flows } from '../requests/flow';
import type { Services } from '../services';
import { banks, bankStanding, dropOldDetails } from './bank-details';
import { coinHistoryOf } from './totals';

/** The ledger answers a repeat as it did at first, and the payout may have been settled since. */
async function payoutNow({ reader }: Services, asked: Payout): Promise<Reply<Payout>> {
  await reader.catchUp('trades');
  return created((await reader.get(payouts.at(asked.id))) ?? asked);
}

export const accountingFlows = {
  'payout.request': { reply: payoutNow },
  'fees.payout': { reply: payoutNow },
  'bank.set': {
    async vet({ store }, { account, input: { hash } }) {
      if (hash === null) return dropStaged(store, account, banks.folder);
      await adoptStaged(store, account, hash);
      if (await banks.get(store, account, hash)) return;
      throw new RefusalError('upload_required', 'Send the details to /v1/bank-details first.');
    },
    // A refusal or a repeat leaves the copy that this attempt stored unused.
    tidy: (services, { account, input: { hash } }) => dropOldDetails(services, [{ account, hash }]),
    async reply(services, { previous }, account) {
      await dropOldDetails(services, [{ account, hash: previous }]);
      return ok(await bankStanding(services, account));
    },
  },
  'run.open': {
    async vet({ reader }) {
      await reader.catchUp('clients');
      if ((await coinHistoryOf(reader)).length > 0) return;
      throw new RefusalError(
        'nothing_to_decide',
        'The market has no currency to pay in. Set one first.',
      );
    },
  },
  'run.settle': {
    // Details that were changed or erased while the run was open were kept only for it.
    async tidy(services, { input }) {
      const { reader } = services;
      const run = await reader.get(runs.at(input.run));
      if (!run) return;
      const paid = await reader.read(run.transfers.map(({ payout }) => payouts.at(payout)));
      const used = run.transfers.map(({ payee }, at) => ({
        account: paid[at]?.account ?? '',
        hash: payee,
      }));
      await dropOldDetails(services, [...used, { account: FIRST_ADMIN, hash: run.payer }]);
    },
  },
} satisfies Flows;
