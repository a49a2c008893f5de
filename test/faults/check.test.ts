import { check } from './check/check';
import { type Attempt, done, refused, type Run, soundRun, told } from './sound-run';

type Plant = (run: Run) => unknown;

function violationsAfter(plant: Plant): string[] {
  const run = soundRun();
  plant(run);
  return check(run.history, run.ledger).map(({ kind, detail }) => `${kind}: ${detail}`);
}

const answering =
  (id: string, ...attempts: Attempt[]): Plant =>
  ({ attemptsOf }) =>
    attemptsOf(id).splice(0, Infinity, ...attempts);

const again = <T extends object>(records: T[], index: number, changes: Partial<T>) =>
  records.push({ ...records[index], ...changes });

const WRITES = [
  ['publish', 'pia-1'],
  ['mint', 'admin-1'],
  ['order', 'cal-1'],
  ['kill', 'pia-3'],
  ['payout', 'pia-4'],
  ['settle', 'admin-2'],
];

test('a sound run has no violations, and is left as it was', () => {
  const { history, ledger } = soundRun();
  expect(check(history, ledger)).toEqual([]);
  expect(soundRun()).toMatchObject({ history, ledger });
});

test('a refund that its seller still owes is no violation', () => {
  const violations = violationsAfter(({ history, ledger, walletOf }) => {
    // She was paid out 100 of the 135 that she had earned before the kill took 45 back.
    history.operations.find(({ id }) => id === 'pia-4')!.input = { amount: 100 };
    ledger.payouts[0].amount = 100;
    ledger.payouts[1].status = 'cancelled';
    Object.assign(walletOf('pia'), { balance: 0, onHold: 0, owes: 10 });
    walletOf('cal').balance -= 10;
  });
  expect(violations).toEqual([]);
});

// prettier-ignore
const planted: [fault: string, named: RegExp, plant: Plant][] = [
  ['a lost publication', /^lost: publish pia-1/, ({ ledger }) => ledger.feed.shift()],
  ['a lost kill', /^lost: kill pia-3/, ({ ledger }) => ledger.feed.pop()],
  ['a lost mint', /^lost: mint admin-1/, ({ ledger }) => ledger.mints.shift()],
  ['a lost order', /^lost: order cal-1/, ({ ledger }) => ledger.receipts.shift()],
  ['a lost licence that was said to be held', /^lost: order cal-3/, ({ ledger }) => ledger.receipts.shift()],
  ['a lost payout', /^lost: payout pia-5/, ({ ledger }) => ledger.payouts.pop()],
  ['a lost settlement', /^lost: settle admin-2/, ({ ledger }) => (ledger.payouts[0].status = 'pending')],
  ['an asset that a gateway forgot', /^lost: order cal-4/, answering('cal-4', refused('unknown_asset'))],

  ['a download that was refused to its buyer', /^lost: download cal-5/, answering('cal-5', refused('licence_required'))],
  ["an order that was booked to another customer", /^altered: order cal-1 was cal's/, ({ ledger }) => (ledger.receipts[0].customer = 'eve')],
  ['a licence that was paid for under two ids', /^twice: r1 and r3/, ({ ledger, attemptsOf }) => {
    again(ledger.receipts, 0, { id: 'r3', reference: 'cal-3' });
    attemptsOf('cal-3').splice(0, 1, done('r3', { created: true }));
  }],
  ['a second publication', /^twice: publish pia-1/, ({ ledger }) => again(ledger.feed, 0, { cursor: 4, asset: 'x' })],
  ['a second kill', /^twice: kill pia-3/, ({ ledger }) => again(ledger.feed, 2, { cursor: 4 })],
  ['a second mint', /^twice: mint admin-1/, ({ ledger }) => again(ledger.mints, 0, { id: 'mint-3' })],
  ['a second mint that was never answered', /^twice: mint admin-3/, ({ ledger }) => again(ledger.mints, 1, { id: 'mint-3' })],
  ['a second receipt', /^twice: order cal-1/, ({ ledger }) => again(ledger.receipts, 0, { id: 'r3' })],
  ['a charge for a licence already held', /^twice: order cal-3/, ({ ledger }) => again(ledger.receipts, 0, { id: 'r3', reference: 'cal-3' })],
  ['a second payout', /^twice: payout pia-5/, ({ ledger }) => again(ledger.payouts, 1, { id: 'p3' })],
  ['a second settlement', /^twice: settle admin-2/, ({ ledger }) => again(ledger.payouts, 0, { id: 'p3' })],

  ['a mint that nobody asked for', /^unasked: .*mint-3/, ({ ledger }) => again(ledger.mints, 0, { id: 'mint-3', reference: 'x' })],
  ['an order at another price', /^altered: order cal-1/, ({ ledger }) => (ledger.receipts[0].price = 101)],
  ['another answer to a repeat', /^answer-changed: publish pia-2/, answering('pia-2', done('oak'), done('elm'))],
  ['another refusal to a repeat', /^answer-changed: order cal-4/, answering('cal-4', refused('insufficient_coins'), refused('asset_sold'))],

  ['a coin from nowhere', /^coins: Wallets hold 478 coins, and 477/, ({ walletOf }) => walletOf('pia').balance++],
  ['a mint that was never credited', /^coins: Wallets hold 470/, ({ walletOf }) => (walletOf('cal').balance -= 7)],
  ['a coin in the wrong wallet', /^coins: cal has 406/, ({ walletOf }) => [walletOf('cal').balance--, walletOf('pia').balance++]],
  ['a balance below zero', /^coins: pia has a balance of -1/, ({ walletOf }) => (walletOf('pia').balance = -1)],
  ['a payout that is not on hold', /^coins: pia has 0 coins on hold/, ({ walletOf }) => Object.assign(walletOf('pia'), { balance: 60, onHold: 0 })],
  ['a kill without its refund', /^refund: Receipt r2/, ({ ledger }) => (ledger.receipts[1].status = 'active')],
  ['a refund without a kill', /^refund: Receipt r1/, ({ ledger }) => (ledger.receipts[0].status = 'refunded')],

  ['an entry that a reader missed', /^feed: The reader all saw 3 .* has 2 /, ({ history }) => history.readers[0].entries.splice(1, 1)],
  ['a reader that stopped short', /^feed: The reader all saw nothing/, ({ history }) => history.readers[0].entries.pop()],
  ['an entry seen twice', /^feed: The reader all saw 3 .* has nothing/, ({ history }) => again(history.readers[0].entries, 2, {})],
  ['entries out of order', /^feed: The reader all saw 3 .* has 1 /, ({ history }) => history.readers[0].entries.reverse()],
  ['another entry under the same cursor', /^feed: The reader all saw 1 .*elm/, ({ history }) => (history.readers[0].entries[0].asset = 'elm')],
  ['an entry of another topic', /^feed: The reader sport saw 2/, ({ history, ledger }) => history.readers[1].entries.push(ledger.feed[1])],
  ['a reader that was thrown out', /^feed: .*cursor_ahead/, ({ history }) => Object.assign(history.readers[0], { failure: 'cursor_ahead' })],
  ["a gap in the ledger's own feed", /^feed: The ledger's entry 3/, ({ ledger }) => (ledger.feed[2].cursor = 4)],

  ['a damaged original', /^original: .*goal is damaged in the primary/, ({ ledger }) => (ledger.copies.primary['goal-hash'] = 'x')],
  ['an original that one store lacks', /^original: .*oak is missing from the backup/, ({ ledger }) => (ledger.copies.backup['oak-hash'] = null)],
  ['a damaged download', /^original: Download cal-5/, answering('cal-5', told('damaged'))],

  ['a run without downloads', /^idle: .*no download/, answering('cal-5', told('unreachable'))],
  ['a run without refusals', /^idle: .*no refusal/, answering('cal-4', told('unknown'))],
  ['a run without repeats', /^idle: .*no repeat/, answering('pia-2', done('oak'))],
  ['a run without refunds', /^idle: .*no refund/, answering('cal-2', told('unknown'))],
  ['a run without readers', /^idle: .*no live entry/, ({ history }) => (history.readers = [])],
  ['a fault that missed', /^not-struck: kill-peer: why/, ({ history }) => Object.assign(history.faults[0], { missed: 'why' })],
  ['a fault that no client met', /^not-struck: kill-peer/, ({ history }) => (history.faults[0].struckAt = 25)],
  ['a market that stayed down', /^no-recovery: .*kill-peer/, ({ history }) => (history.faults[0].recoveredAt = null)],
];

test.each(planted)('it names %s', (_, named, plant) => {
  expect(violationsAfter(plant)).toContainEqual(expect.stringMatching(named));
});

describe.each(WRITES)('of the kind %s', (kind, id) => {
  test.each([
    ['refused', [told('unknown'), refused('request_expired')]],
    ['told that nothing was done', [told('unreachable'), told('unreachable')]],
  ])('it names a write that took effect and was %s', (what, attempts) => {
    expect(violationsAfter(answering(id, ...attempts))).toContainEqual(
      expect.stringContaining(`refused-happened: ${kind} ${id} was ${what}`),
    );
  });

  test('it names a run that did none', () => {
    const violations = violationsAfter(({ history }) => {
      for (const each of history.operations) {
        if (each.kind === kind) each.attempts = [told('unknown')];
      }
    });
    expect(violations).toContain(`idle: The workload had no ${kind}`);
  });
});
