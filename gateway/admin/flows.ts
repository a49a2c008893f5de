import { referenceRef } from '../../chaincode/admin/actions';
import { mints } from '../../chaincode/admin/tables';
import { accounts } from '../../chaincode/clients/tables';
import { mintNumber } from '../../protocol/accounting';
import { inCurrency } from '../../protocol/money';
import { RefusalError } from '../../protocol/refusals';
import type { Settings } from '../../protocol/trade';
import { created, ok, type Reply } from '../http/route';
import type { Flows } from '../requests/flow';
import type { Services } from '../services';

async function settingsReply(
  { reader }: Services,
  changed: Partial<Settings> = {},
): Promise<Reply<Settings>> {
  return ok({ ...(await reader.query('admin', 'Settings', {})), ...changed });
}

export const adminFlows = {
  'coins.mint': {
    async vet({ reader, mintRelay }, { input }) {
      // A refusal is final, so the peer must first have heard of an account made a moment ago.
      await reader.find(accounts.at(input.account));
      const use = await reader.find(referenceRef(input.reference));
      if (use && !use.isFree) await mintRelay.freeIfReversed(use.mint);
    },
    async reply({ mintRelay }, result) {
      await mintRelay.creditThrough(result.mint.number);
      return created(result.mint, result.created);
    },
  },
  'mint.reverse': {
    async vet({ reader, mintRelay }, { input }) {
      const mint = await reader.find(mints.at(mintNumber(input.mint)));
      if (!mint)
        throw new RefusalError('unknown_mint', `There is no ${input.mint}. List the mints.`);
      await mintRelay.creditThrough(mint.number);
    },
    reply: (_, result) => created(result.reversal, result.created),
  },
  'topic.add': { reply: (_, result) => created({ name: result.name }, result.created) },
  'fee.set': { reply: (services, fee) => settingsReply(services, fee) },
  'coin.set': {
    vet(_, { input }) {
      // Only a gateway knows the currencies: peers with other versions of Node could disagree.
      const { currency, value } = input;
      if (
        Intl.supportedValuesOf('currency').includes(currency) &&
        inCurrency(value, currency) === value
      ) {
        return Promise.resolve();
      }
      throw new RefusalError(
        'invalid_input',
        'value must have as many decimals as a known currency has.',
      );
    },
    reply: (services, changed) => settingsReply(services, changed),
  },
  'terms.set': { reply: (services) => settingsReply(services) },
} satisfies Flows;
