import { FEE_ACCOUNT } from '../../protocol/account';
import { shortId } from '../../protocol/hashing';
import { accept } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import type { Offer, Receipt } from '../../protocol/trade';
import { settings as settingsTable } from '../admin/tables';
import { accounts, keys } from '../clients/tables';
import { killed } from '../photos/rules';
import { offers } from '../photos/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import { fundsToSpend } from './debts';
import { countLicences, isActive, toReceipt } from './licences';
import { coinsLeft, monthOf, talliesOf } from './monthly-limits';
import { type Settlement, settleOrder } from './rules';
import { addRow } from './statement';
import {
  debtors,
  holdings,
  purchases,
  type ReceiptRecord,
  receipts,
  sales,
  termsTexts,
  versionFloors,
  wallets,
} from './tables';
import { addToInbox, settleWallet } from './wallet';

const DAY_MS = 86_400_000;

interface RecordedOrder {
  created: boolean;
  receipt: string;
}

export const placeOrder: ActionHandler<'order.place'> = {
  reads: ({ account, input: { asset, licence } }) => [
    settingsTable.at(),
    offers.at(asset),
    sales.at(asset),
    versionFloors.at(asset),
    holdings.at(asset, account, licence),
    wallets.at(account),
    debtors.at(account),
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
    if (held && isActive(held, now)) {
      const record = await state.require(receipts.at(held.receipt));
      return accept({ created: false, receipt: await toReceipt(state, record, now) });
    }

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
    return accept({ created: true, receipt });
  },

  record: {
    shorten: ({ created, receipt }): RecordedOrder => ({ created, receipt: receipt.id }),
    async restore(recorded, state) {
      const { created, receipt } = recorded as RecordedOrder;
      // The first answer was given before any refund.
      const { refunded, ...record } = await state.require(receipts.at(receipt));
      return { created, receipt: await toReceipt(state, record, record.issuedAt) };
    },
  },
};

async function grantLicence(
  tx: Tx,
  request: SignedRequest<'order.place'>,
  offer: Offer,
  { terms, fee }: Settlement,
  earlierLicences: number | null,
): Promise<Receipt> {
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
  // Written without being read, so two first sales on the same terms do not conflict.
  if (!state.written(termsTexts.at(termsHash))) state.put(termsTexts.at(termsHash), terms);
  const holding = holdings.at(asset, customer, licence);
  const since = (await state.get(holding))?.since ?? version;
  state.put(holding, { receipt: id, expiresAt, since });
  if (licence === 'exclusive') state.put(sales.at(asset), { closed: 'sold', receipt: id });
  tx.emit({ type: 'licence.sold', receipt: id, asset, licence, customer });
  return { ...record, terms, status: 'active' };
}

function addSaleRows(tx: Tx, receipt: Receipt): void {
  const { id: source, asset, customer, photographer, price, fee, key, reference } = receipt;
  const purchase = { amount: -price, counterparty: photographer, key, reference };
  const row = addRow(tx, customer, { type: 'purchase', ...purchase, asset, source });
  tx.state.put(purchases.at(customer, row), source);
  const sale = { amount: price, fee: 0 - fee, counterparty: customer };
  addRow(tx, photographer, { type: 'sale', ...sale, asset, source });
  if (fee === 0) return;
  addRow(tx, FEE_ACCOUNT, { type: 'fee', amount: fee, counterparty: photographer, asset, source });
}
