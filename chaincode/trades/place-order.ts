import { FEE_ACCOUNT } from '../../protocol/account';
import type { Results } from '../../protocol/actions';
import { shortId } from '../../protocol/hashing';
import { accept } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import type { Offer } from '../../protocol/trade';
import { settings as settingsTable } from '../admin/tables';
import { accounts, keys } from '../clients/tables';
import { killed } from '../photos/rules';
import { offers } from '../photos/tables';
import type { ActionHandler, Definition, Tx } from '../runtime/definition';
import { fundsToSpend } from './debts';
import { countLicences, isActive } from './licences';
import { coinsLeft, monthOf, talliesOf } from './monthly-limits';
import { orderOf } from './order-rows';
import { type Settlement, settleOrder } from './rules';
import { addSaleRows } from './statement';
import {
  debtors,
  holdings,
  type ReceiptRecord,
  receipts,
  sales,
  termsTexts,
  versionFloors,
  wallets,
} from './tables';
import { addToInbox, settleWallet } from './wallet';

const DAY_MS = 86_400_000;

export const placeOrder: ActionHandler<'order.place'> = {
  reads: ({ account, input: { asset, licence, termsHash } }) => [
    settingsTable.at(),
    offers.at(asset),
    sales.at(asset),
    versionFloors.at(asset),
    holdings.at(asset, account, licence),
    wallets.at(account),
    debtors.at(account),
    termsTexts.at(termsHash),
  ],

  async readsNext({ input }, state) {
    const offer = await state.get(offers.at(input.asset));
    return offer ? [accounts.at(offer.photographer)] : [];
  },

  async decide(request, tx) {
    const { account: customer, input: order } = request;
    const { state, now } = tx;
    const settings = await state.require(settingsTable.at());
    const offer = await state.get(offers.at(order.asset));
    const floor = (await state.get(versionFloors.at(order.asset))) ?? 1;
    if (!offer || offer.version < Math.max(order.version, floor)) return 'behind';
    if (settings.termsVersion < order.termsVersion) return 'behind';

    // The sale record may know of a kill that this peer's copy of `photos` does not.
    const sale = await state.get(sales.at(order.asset));
    if (offer.status === 'killed' || sale?.closed === 'killed') return killed();

    const held = await state.get(holdings.at(order.asset, customer, order.licence));
    if (held && isActive(held, now)) return accept({ created: false, receipt: held.receipt });

    const isSold = sale !== undefined;
    const isOpenExclusive = order.licence === 'exclusive' && !isSold;
    const earlierLicences = isOpenExclusive ? await countLicences(state, order.asset, now) : null;
    const funds = await fundsToSpend(tx, customer, order.price);
    if (funds === 'deferred') return funds;

    const seller = await state.get(accounts.at(offer.photographer));
    const isSellerSuspended = seller?.status === 'suspended';
    const situation = { customer, offer, settings, isSold, isSellerSuspended, earlierLicences };
    const key = await state.require(keys.at(customer, request.keyId));
    const tallies = await talliesOf(state, customer, key, monthOf(now));
    const means = { coins: funds.coins, leftThisMonth: coinsLeft(tallies) };
    const settled = settleOrder(order, { ...situation, ...means });
    if (!settled.ok) return settled;

    for (const { ref, spent } of tallies) state.put(ref, spent + order.price);
    await settleWallet(state, funds, -order.price);
    addToInbox(tx, offer.photographer, { coins: settled.value.net });
    addToInbox(tx, FEE_ACCOUNT, { coins: settled.value.fee });
    const receipt = await grantLicence(tx, request, offer, settled.value, earlierLicences);
    addSaleRows(tx, receipt);
    return accept({ created: true, receipt: receipt.id, fee: receipt.fee });
  },
};

/** A sale's receipt carries its order, and so all that its outcome would say. */
export const saleOutcomes: Definition<'trades'>['toldElsewhere'] = {
  idOf({ action, outcome }) {
    const result =
      action === 'order.place' && outcome.ok && (outcome.value as Results[typeof action]);
    return result && result.created ? result.receipt : undefined;
  },
  async recordOf(id, state) {
    const receipt = await state.require(receipts.at(id));
    const { action, fingerprint } = orderOf(receipt);
    const outcome = accept({ created: true, receipt: id, fee: receipt.fee });
    return { action, fingerprint, key: receipt.key, at: receipt.issuedAt, outcome };
  },
};

async function grantLicence(
  tx: Tx,
  request: SignedRequest<'order.place'>,
  offer: Offer,
  { terms, fee }: Settlement,
  earlierLicences: number | null,
): Promise<ReceiptRecord> {
  const { state } = tx;
  const { asset, version, licence, price, termsHash, reference } = request.input;
  const customer = request.account;
  // With the transaction in it, a customer cannot hunt for two requests whose receipts collide.
  const id = shortId('receipt', tx.id, customer, request.id);
  const expiresAt =
    terms.durationDays === null
      ? null
      : new Date(Date.parse(tx.now) + terms.durationDays * DAY_MS).toISOString();
  const record: ReceiptRecord = {
    id,
    asset,
    version,
    sha256: offer.sha256,
    licence,
    termsHash,
    customer,
    key: request.keyId,
    photographer: offer.photographer,
    price,
    fee,
    reference,
    earlierLicences,
    issuedAt: tx.now,
    expiresAt,
    transaction: tx.id,
    request: request.compact,
  };

  state.put(receipts.at(id), record);
  // Only the very first sales on these terms can conflict here, and are then sent again.
  if (!(await state.get(termsTexts.at(termsHash)))) state.put(termsTexts.at(termsHash), terms);
  const holding = holdings.at(asset, customer, licence);
  const since = (await state.get(holding))?.since ?? version;
  state.put(holding, { receipt: id, expiresAt, since });
  if (licence === 'exclusive') state.put(sales.at(asset), { closed: 'sold', receipt: id });
  tx.emit({ type: 'licence.sold', receipt: id, asset, licence, customer });
  return record;
}
