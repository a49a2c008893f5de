import { pastTerms, settings } from '../../chaincode/admin/tables';
import { keys } from '../../chaincode/clients/tables';
import { killCount, kills, offers, versions } from '../../chaincode/photos/tables';
import { provenInPool } from '../../chaincode/runtime/authenticate';
import { lastPart } from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { orderOf } from '../../chaincode/trades/order-rows';
import {
  holdings,
  purchases,
  type ReceiptRecord,
  receipts,
  refundedKills,
  sales,
  termsTexts,
} from '../../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../../protocol/account';
import { passHolds } from '../../protocol/scoop';
import { fieldFault, orderFault, orderIn, signatureFault } from '../../protocol/signed-order';
import type { ReceiptFault } from '../../protocol/signed-order';
import { BASIS_POINTS, INITIAL_SETTINGS, offerOf, Receipt } from '../../protocol/trade';
import type { Books } from './books';
import { fail, failIfDifferent, locate } from './finding';
import type { Replayed } from './replayed';
import type { Check } from './report';
import { checkForm, checkKey, counter, keyPart, named } from './stored';
import { Tally } from './tally';

type Sale = Omit<Receipt, 'status'> & { refunded?: true };

const SaleForm = Receipt.omit({ status: true });

/** Gives the number of receipts. */
export async function checkReceipts(
  replayed: Replayed,
  books: Books,
  network: string,
): Promise<number> {
  const feeRates = await feeRatesEver(replayed);
  const exclusives = new Tally(replayed.scratch, 'exclusives');

  const proofs = new WeakMap<ReceiptRecord, Promise<boolean>>();

  // Signatures are checked on other cores meanwhile.
  const ahead = (page: ReceiptRecord[]): void => {
    const refs = page.flatMap((record) => {
      const { asset, customer, licence } = record;
      const order = orderOf(record);
      const key = replayed.get(keys.at(customer, record.key));
      if (key)
        proofs.set(
          record,
          provenInPool(order, key).catch(() => false),
        );
      const outcome = pipelineTables.trades.outcomes.at(customer, order.id);
      return [holdings.at(asset, customer, licence), outcome];
    });
    replayed.load(refs);
  };

  const visit = async (record: ReceiptRecord, key: string): Promise<void> => {
    const sale = { ...record, terms: named('receipt', replayed, termsTexts.at(record.termsHash)) };
    checkForm('receipt', SaleForm, sale);
    const { id, asset, licence, customer, photographer, price, fee, refunded } = sale;
    try {
      checkKey('receipt', receipts.at(id), key);
      checkOrder(replayed, sale, network, (await proofs.get(record)) ?? false);
      checkOffer(replayed, sale);
      if (!feeRates.some((rate) => Math.floor((price * rate) / BASIS_POINTS) === fee)) {
        fail('receipt', 'The fee is at no rate that was ever set.', { field: 'fee', found: fee });
      }
      named('receipt', replayed, holdings.at(asset, customer, licence));
      if (licence === 'exclusive') {
        named('receipt', replayed, sales.at(asset));
        if (!exclusives.isFirst(asset)) fail('receipt', `${asset} was sold exclusively twice.`);
      }
      if (refunded && replayed.get(offers.at(asset))?.status !== 'killed') {
        fail('receipt', 'A licence was refunded, though its asset was not killed.');
      }
    } catch (error) {
      throw locate(error, { account: customer });
    }
    // A refund undoes all three. What the seller could not pay back is posted with her debts.
    books.post(customer, id, refunded ? 0 : -price);
    books.post(photographer, id, refunded ? 0 : price - fee);
    books.post(FEE_ACCOUNT, id, refunded ? 0 : fee);
  };
  return replayed.each('receipt', receipts, visit, ahead);
}

/** The settings hold only the present rate, but each change has left its outcome. */
async function feeRatesEver(replayed: Replayed): Promise<number[]> {
  const rates = new Set([INITIAL_SETTINGS.feeBasisPoints]);
  await replayed.each('receipt', pipelineTables.admin.outcomes, (record) => {
    if (typeof record === 'string') return;
    const { action, outcome } = record;
    if (action !== 'fee.set' || !outcome.ok) return;
    const { feeBasisPoints } = outcome.value as { feeBasisPoints: number };
    if (feeBasisPoints >= 0 && feeBasisPoints <= BASIS_POINTS) rates.add(feeBasisPoints);
  });
  return [...rates];
}

function failOn(check: Check, fault: ReceiptFault | undefined): void {
  if (!fault) return;
  const { problem, ...details } = fault;
  fail(check, problem, details);
}

/** `isProven` is of the customer and key that the receipt names, which must be the order's. */
function checkOrder(replayed: Replayed, sale: Sale, network: string, isProven: boolean): void {
  const order = orderIn(sale, network);
  if ('problem' in order) fail('receipt', order.problem, { field: order.field });
  const key = replayed.get(keys.at(order.account, order.keyId));
  if (!key) fail('signature', "The key that signed the order was never the account's.");
  if (!isProven) failOn('signature', signatureFault(order, key.publicKey));
  failOn('receipt', orderFault(sale, order));
  const { orderKey } = named('receipt', replayed, offers.at(sale.asset));
  if (orderKey !== undefined && !passHolds(order.input.pass, orderKey, sale.customer)) {
    fail('receipt', 'A scoop was sold to somebody who had no pass.');
  }

  // A request has one outcome, so one signed order cannot stand behind two receipts.
  const recorded = replayed.get(pipelineTables.trades.outcomes.at(order.account, order.id));
  const due = { ok: true, value: { created: true, receipt: sale.id } };
  if (recorded === sale.id) return;
  const found = typeof recorded === 'object' ? recorded.outcome : recorded;
  failIfDifferent('receipt', "The receipt is not its order's outcome.", due, found);
}

function checkOffer(replayed: Replayed, sale: Sale): void {
  const asset = named('receipt', replayed, versions.at(sale.asset, sale.version));
  const { photographer, sha256, prices, status, conditions } = offerOf(asset);
  const price = prices[sale.licence];
  if (price === null || status !== 'available' || photographer === sale.customer) {
    fail('receipt', 'That version did not offer this licence to this customer.');
  }
  const problem = 'The receipt does not match the version that was sold.';
  failOn('receipt', fieldFault(problem, { photographer, sha256, price }, sale));

  const { version } = sale.terms;
  const present = named('receipt', replayed, settings.at());
  const grants =
    version === present.termsVersion
      ? present.terms
      : named('receipt', replayed, pastTerms.at(version));
  const terms = { version, ...grants[sale.licence], ...conditions };
  failIfDifferent('receipt', 'The terms are not those that were on offer.', terms, sale.terms);
}

/** A holding is what lets its customer download, so each must rest on a receipt. */
export async function checkHoldings(replayed: Replayed): Promise<void> {
  await replayed.each(
    'receipt',
    holdings,
    (holding, key) => {
      const receipt = named('receipt', replayed, receipts.at(holding.receipt));
      const { asset, customer, licence, expiresAt, refunded } = receipt;
      checkKey('receipt', holdings.at(asset, customer, licence), key);
      const due = { ...holding, expiresAt, refunded };
      failIfDifferent(
        'receipt',
        'A licence is held on other terms than its receipt.',
        due,
        holding,
      );
    },
    (page) => replayed.load(page.map(({ receipt }) => receipts.at(receipt))),
  );

  await replayed.each(
    'receipt',
    purchases,
    (id, key) => {
      const { customer } = named('receipt', replayed, receipts.at(id));
      failIfDifferent('receipt', "A receipt is among another's.", customer, keyPart(key, 0));
    },
    (page) => replayed.load(page.map((id) => receipts.at(id))),
  );
  await checkRefunds(replayed);
}

async function checkRefunds(replayed: Replayed): Promise<void> {
  const through = counter('receipt', replayed, refundedKills.at());
  const killed = counter('asset', replayed, killCount.at());
  if (through > killed) {
    const place = replayed.placeOf(refundedKills.at());
    const problem = 'More kills have been refunded than were made.';
    fail('receipt', problem, { ...place, expected: killed, found: through });
  }
  await replayed.each('receipt', kills, async ({ asset, at }, killKey) => {
    if (Number(lastPart(killKey)) > through) return;
    const { start, end } = holdings.range([asset]);
    for await (const [key] of replayed.rows('trades', start, end)) {
      const ref = { table: holdings, key };
      const { refunded, expiresAt } = named('receipt', replayed, ref);
      if (refunded || (expiresAt !== null && expiresAt <= at)) continue;
      const place = { ...replayed.placeOf(ref), account: keyPart(key, 1) };
      fail('receipt', "A kill's refunds have ended, and this licence got none.", place);
    }
  });
}
