import { ACTIONS } from '../../protocol/actions';
import { type AskedOrder, type Intent, orderIntent } from '../../protocol/intents';
import type { Order } from '../../protocol/trade';
import { type Caller, findCaller, permit } from '../auth/caller';
import { created } from '../http/route';
import type { Flow } from '../requests/flow';
import type { Services } from '../services';

/** Orders that were drafted from a look-up a moment ago, which need not be made again. */
const drafted = new WeakSet<Order>();

/** An order for a caller who has left the version and the terms to the gateway. */
export async function draftOrder(
  { offerLookups, reader }: Services,
  caller: Caller,
  asked: AskedOrder,
): Promise<Intent<'order.place'>> {
  const { offer, settings } = await offerLookups.present(asked).catch(async (error: unknown) => {
    // A key that may not buy must not learn which assets exist, even if it has only just ended.
    const present = await findCaller(reader, caller.account.name, caller.key.id);
    permit(present ?? caller, ACTIONS['order.place']);
    throw error;
  });
  const ordering = orderIntent(asked, offer, settings);
  drafted.add(ordering.input);
  return ordering;
}

export const orderFlow = {
  vet: async ({ offerLookups }, { input }) => drafted.has(input) || offerLookups.vet(input),
  async reply({ issuedReceipts, inboxes, licenceCounts }, result) {
    const receipt = await issuedReceipts.read(result.receipt);
    if (result.created) {
      inboxes.noteSale(receipt);
      // Its event may come later than the buyer's next look at the asset.
      licenceCounts.noteChange(receipt);
    }
    return created(receipt, result.created);
  },
} satisfies Flow<'order.place'>;
