import { z } from 'zod';
import { claimOf, creditorOf } from '../../chaincode/trades/claims';
import { wholeSaleRow } from '../../chaincode/trades/statement';
import * as trades from '../../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../../protocol/account';
import { Payout, StatementRow } from '../../protocol/accounting';
import { Count, Price } from '../../protocol/scalars';
import type { Books } from './books';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import type { Coins, Counts } from './report';
import { checkForm, checkKey, keyPart, named } from './stored';
import { Tally } from './tally';

const { claims, debtors, debts, holds, inboxes, payouts, receipts, statementRows, wallets } =
  trades;

const Purse = z.object({ coins: Count });

type Money = Pick<Coins, 'balances' | 'onHold' | 'paidOut' | 'owed'> &
  Pick<Counts, 'payouts' | 'statementRows'>;

/** Finishes the books, in which the mints and receipts must have been posted. */
export async function checkMoney(
  replayed: Replayed,
  books: Books,
  { credited, reversed }: Pick<Coins, 'credited' | 'reversed'>,
): Promise<Money> {
  const owed = await checkDebts(replayed, books);
  const paying = await checkPayouts(replayed, books);
  const rows = await checkStatements(replayed, books);

  let balances = 0;
  for (const purses of [wallets, inboxes]) {
    await replayed.each('money', purses, (purse, key) => {
      checkForm('money', Purse, purse);
      books.balances.find(keyPart(key, 0), purse.coins);
      balances += purse.coins;
    });
  }
  books.close();
  failIfDifferent(
    'money',
    'Balances and payouts on hold are not the mints credited, less reversals and payouts paid.',
    credited - reversed - paying.paidOut,
    balances + paying.onHold,
    { channel: 'trades' },
  );
  return { balances, owed, ...paying, statementRows: rows };
}

function failIfUneven(tally: Tally, problem: string): void {
  const uneven = tally.firstImbalance();
  if (!uneven) return;
  const { name: account, ...sums } = uneven;
  fail('money', problem, { channel: 'trades', account, ...sums });
}

async function checkDebts(replayed: Replayed, books: Books): Promise<number> {
  const owing = new Tally(replayed.scratch, 'debts');
  const indebted = new Tally(replayed.scratch, 'receipts with a debt');
  let owed = 0;
  await replayed.each('money', debts, (debt, key) => {
    checkForm('money', Price, debt.coins);
    const account = keyPart(key, 0);
    const receipt = named('money', replayed, receipts.at(debt.receipt));
    const { id, customer, photographer, price, fee, refunded } = receipt;
    const share = account === FEE_ACCOUNT ? fee : price - fee;
    const isPayer = account === photographer || (account === FEE_ACCOUNT && !debt.advanced);
    const isOwn = isPayer && debt.customer === customer && indebted.isFirst(`${id} ${account}`);
    if (!refunded || !isOwn || debt.coins > share) {
      fail('money', `A debt is not what the refund of ${id} left unpaid.`, {
        account,
        found: debt,
      });
    }
    const claimed = replayed.get(claimOf(account, debt));
    const problem = 'A debt is not shown to its creditor.';
    failIfDifferent('money', problem, Number(keyPart(key, 1)), claimed, { account });
    books.post(account, id, debt.coins);
    books.post(creditorOf(debt), id, -debt.coins);
    owing.expect(account, debt.coins);
    owed += debt.coins;
  });
  await replayed.each('money', claims, (number, key) => {
    const debtor = keyPart(key, 2);
    checkKey('money', claimOf(debtor, named('money', replayed, debts.at(debtor, number))), key);
  });
  await replayed.each('money', debtors, ({ owes }, key) => {
    checkForm('money', Count, owes);
    owing.find(keyPart(key, 0), owes);
  });
  failIfUneven(owing, 'What an account is said to owe is not the sum of its debts.');
  return owed;
}

async function checkPayouts(
  replayed: Replayed,
  books: Books,
): Promise<Pick<Money, 'payouts' | 'onHold' | 'paidOut'>> {
  const held = new Tally(replayed.scratch, 'holds');
  const sums = { onHold: 0, paidOut: 0 };
  const running = replayed.get(trades.openRun.at());
  const run = running === undefined ? undefined : named('money', replayed, trades.runs.at(running));
  const locked = new Set(run?.transfers.map(({ payout }) => payout));
  const count = await replayed.each('money', payouts, (payout, key) => {
    checkForm('money', Payout, payout);
    const { id, account, amount, status } = payout;
    checkKey('money', payouts.at(id), key);
    books.post(account, id, status === 'pending' || status === 'paid' ? -amount : 0);
    if (status === 'paid') sums.paidOut += amount;
    if (status !== 'pending') return;
    if (payout.run !== (locked.has(id) ? running : undefined)) {
      fail('money', `The payout ${id} and the open payout run do not agree.`, { account });
    }
    locked.delete(id);
    sums.onHold += amount;
    held.expect(account, amount);
  });
  for (const id of locked) fail('money', `The open run has ${id}, which is not pending.`, {});
  await replayed.each('money', holds, (list, key) => {
    const account = keyPart(key, 0);
    for (const { payout: id, coins } of list) {
      const payout = named('money', replayed, payouts.at(id));
      const due = { ...payout, account, amount: coins, status: 'pending' };
      failIfDifferent('money', `A hold is not that of the payout ${id}.`, due, payout, { account });
      held.find(account, coins);
    }
  });
  failIfUneven(held, "The coins on hold are not those of the account's pending payouts.");
  return { payouts: count, ...sums };
}

function checkStatements(replayed: Replayed, books: Books): Promise<number> {
  const visit = (stored: StatementRow | trades.SaleRow, key: string): void => {
    const account = keyPart(key, 0);
    const { type, amount, fee, net, source } = stored;
    const receipt = 'id' in stored ? undefined : named('money', replayed, receipts.at(source));
    checkForm('money', StatementRow, receipt ? wholeSaleRow(key, stored, receipt) : stored);
    failIfDifferent('money', "A row's net is not its amount and fee.", amount + fee, net, {
      account,
    });
    const parties = receipt && [receipt.customer, receipt.photographer, FEE_ACCOUNT];
    if (!(parties?.includes(account) ?? books.concerns(account, source))) {
      const details = { account, field: 'source', found: source };
      if (type === 'mint') fail('mint', 'An account was credited with no mint for it.', details);
      fail('money', "A row is of no mint, receipt or payout of the account's.", details);
    }
    books.stated(account, source, net);
  };
  return replayed.each('money', statementRows, visit, (page) =>
    replayed.load(page.map(({ source }) => receipts.at(source))),
  );
}
