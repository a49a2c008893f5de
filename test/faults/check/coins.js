// Works the balances out afresh from mints, receipts and payouts.
const FEE_ACCOUNT = 'platform';

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);

/** What each account would hold if every refund had been paid in full. */
function entitlements({ mints, receipts, payouts }) {
  const coins = new Map();
  const add = (account, amount) => coins.set(account, (coins.get(account) ?? 0) + amount);
  for (const { account, amount } of mints) add(account, amount);
  for (const { account, amount, status } of payouts) if (status === 'paid') add(account, -amount);
  for (const { customer, photographer, price, fee, status } of receipts) {
    if (status === 'refunded') continue;
    add(customer, -price);
    add(photographer, price - fee);
    add(FEE_ACCOUNT, fee);
  }
  return coins;
}

function* checkCoins(_history, ledger) {
  const { mints, payouts, receipts, wallets, feed } = ledger;
  const payoutsThatAre = (status) => payouts.filter((payout) => payout.status === status);
  const amount = (each) => each.amount;

  const held = sum(wallets, ({ balance, onHold }) => balance + onHold);
  const issued = sum(mints, amount) - sum(payoutsThatAre('paid'), amount);
  if (held !== issued) yield ['coins', `Wallets hold ${held} coins, and ${issued} are in issue`];

  const entitled = entitlements(ledger);
  const refunds = receipts.filter(({ status }) => status === 'refunded');
  for (const { account, balance, onHold, owes } of wallets) {
    const pending = payoutsThatAre('pending').filter((payout) => payout.account === account);
    const due = entitled.get(account) ?? 0;
    const short = due - (balance + onHold - owes);
    // A customer may be waiting for a refund that its seller still owes.
    const awaited = refunds.filter(({ customer }) => customer === account);
    const debtors = wallets.filter((wallet) =>
      awaited.some(({ photographer }) => photographer === wallet.account),
    );
    if (balance < 0) yield ['coins', `${account} has a balance of ${balance}`];
    if (short < 0 || short > sum(debtors, (debtor) => debtor.owes)) {
      yield ['coins', `${account} has ${due - short} coins, and its dealings come to ${due}`];
    }
    if (onHold !== sum(pending, amount)) {
      yield ['coins', `${account} has ${onHold} coins on hold, unlike its pending payouts`];
    }
  }

  const killed = new Set(feed.filter(({ type }) => type === 'killed').map(({ asset }) => asset));
  for (const { id, asset, status } of receipts) {
    if (killed.has(asset) === (status === 'refunded')) continue;
    yield [
      'refund',
      `Receipt ${id} is ${status}, and its asset is ${killed.has(asset) ? '' : 'not '}killed`,
    ];
  }
}

module.exports = { checkCoins };
