import { IMPORT_PAGE_ROWS } from '../../chaincode/runtime/import';
import { fromStored } from '../../chaincode/runtime/table';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { receipts } from '../../chaincode/trades/tables';
import { audit, type Finding, type SoundReport } from '../../operator/audit';
import { Replayed } from '../../operator/audit/replayed';
import { byChannel, type Channel, CHANNELS } from '../../protocol/channels';
import { orderFor, TestMarket } from '../conformance/market';
import { expectSound, sound } from '../support/audited';
import { freshEmbedded } from '../support/fresh-embedded';
import type { Json } from '../support/http';
import { COINS, type History, playHistory, withForgedSignature } from './history';

type State = Record<Channel, Map<string, Json>>;

let history: History;
let old: SoundReport;
const rows = byChannel((): [string, string][] => []);
const opened: TestMarket[] = [];

beforeAll(async () => {
  const market = new TestMarket(await freshEmbedded(true));
  await market.init();
  history = await playHistory(market);
  // The port lists no keys, so they are taken from the blocks as an audit writes them down.
  const write = jest.spyOn(Replayed.prototype, 'write');
  old = await expectSound(market);
  for (const channel of CHANNELS) {
    const last = new Map(
      write.mock.calls.flatMap(([on, made]) => (on === channel ? [...made] : [])),
    );
    for (const [key, json] of last) if (json && key !== 'market') rows[channel].push([key, json]);
  }
  write.mockRestore();
});
afterEach(() => Promise.all(opened.splice(0).map((market) => market.fresh.close())));
afterAll(() => history?.market.fresh.close());

/** An operator can import any state at all, and its blocks will be in perfect order. */
async function imported(change: (state: State) => unknown = () => undefined) {
  const state = byChannel(
    (channel) => new Map(rows[channel].map(([key, json]) => [key, JSON.parse(json)])),
  );
  change(state);
  const market = new TestMarket(await freshEmbedded(true));
  opened.push(market);
  const { names, submitters, network } = history.market.genesis;
  market.genesis.network = network;
  for (const channel of CHANNELS) {
    const { block, hash } = old.channels[channel];
    const source = { network, format: STATE_FORMAT, block, hash };
    const all = [...state[channel]].sort(([a], [b]) => (a < b ? -1 : 1));
    expect(all.length).toBeLessThan(IMPORT_PAGE_ROWS);
    for (const call of [
      { source, after: 0, rows: all },
      { source, after: all.length, rows: [], open: { names, submitters } },
    ]) {
      await market.fresh.operator.submit(channel, 'Import', [JSON.stringify(call)]);
    }
  }
  return market;
}

const keyOf = (rows: State[Channel], start: string, holds: (value: Json) => unknown = () => true) =>
  [...rows].find(([key, value]) => key.startsWith(start) && holds(value))![0];
const valueAt = (...where: Parameters<typeof keyOf>) => where[0].get(keyOf(...where));
const packedSale = ({ trades }: State) => trades.get(`receipt|${history.sale.value.receipt.id}`);
/** Stores the receipt whole, as format 1 did, and gives it. */
function sale(state: State) {
  const ref = receipts.at(history.sale.value.receipt.id);
  return state.trades.set(ref.key, { ...fromStored(ref, packedSale(state)) }).get(ref.key);
}
const isOf = (type: string) => (row: Json) => (row.type ?? row[0]) === type;

test('a migrated market is sound, goes on, and matches the report of the old one', async () => {
  const market = await imported();
  const { cal, asset } = history;
  expect(await expectSound(market, { against: old })).toMatchObject({
    coins: COINS,
    channels: byChannel((channel) => {
      const { block, hash, stateHash } = old.channels[channel];
      return { stateHash, origin: { block, hash, stateHash, rows: rows[channel].length } };
    }),
  });

  await market.act(cal, 'order.place', orderFor({ ...asset, version: 2 }, 'editorial'));
  const later = await expectSound(market, { against: old });
  expect(later.counts.receipts).toBe(3);
  await expectSound(market, { against: later });
});

test('a caption rewritten on the way shows only against the report of the old ledger', async () => {
  const market = await imported(({ photos }) => {
    valueAt(photos, `asset|${history.asset.id}`).caption = 'In Oslo';
  });
  sound(await audit(await market.fresh.auditSource!()));
  expect(await audit(await market.fresh.auditSource!(), { against: old })).toMatchObject({
    finding: { check: 'history', channel: 'photos', field: 'stateHash' },
  });
});

const says = (check: Finding['check'], words: string, more: Partial<Finding> = {}) => ({
  check,
  problem: expect.stringContaining(words),
  ...more,
});

// prettier-ignore
const ROWS: [name: string, change: (state: State) => unknown, finding: Partial<Finding>][] = [
  ['coins from nowhere', ({ trades }) => (trades.get(`wallet|${history.cal.name}`).coins += 1),
    says('money', 'Wallet and inbox', { expected: 410, found: 411 })],
  ['coins moved to another account', ({ trades }) => {
    trades.get(`wallet|${history.cal.name}`).coins -= 5;
    trades.get(`wallet|${history.eve.name}`).coins += 5;
  }, says('money', 'Wallet and inbox')],
  ['coins in the inbox of nobody', ({ trades }) => trades.set('inbox|ghost|1', { coins: 3 }),
    says('money', 'Wallet and inbox', { account: 'ghost', expected: 0, found: 3 })],
  ['a negative wallet', ({ trades }) => trades.set('wallet|admin', { coins: -3 }),
    says('money', 'negative')],
  ['a credit with no mint', ({ trades }) => {
    trades.set('row|admin|1', { ...valueAt(trades, 'row|', isOf('mint')), source: 'mint-9' });
  }, says('mint', 'no mint', { account: 'admin', found: 'mint-9' })],
  ['a mint counted as credited that was not', ({ trades }) => trades.set('credited', 3),
    says('money', 'Wallet and inbox', { expected: 9, found: 0 })],
  ['more credits than mints', ({ trades }) => trades.set('credited', 4),
    says('mint', 'More mints', { expected: 3, found: 4 })],
  ['a removed mint', ({ admin }) => admin.delete(keyOf(admin, 'mint|')), says('mint', 'out of turn')],
  ['a raised mint', ({ admin }) => (valueAt(admin, 'mint|').amount += 1), says('mint', 'total')],
  ['a forgotten reversal', ({ trades }) => trades.delete(keyOf(trades, 'reversal|')),
    says('money', 'Wallet and inbox', { expected: 7, found: 0 })],
  ['a missing statement row', ({ trades }) => trades.delete(keyOf(trades, 'row|', isOf('purchase'))),
    says('money', "statement's rows")],
  ['a row that does not add up', ({ trades }) => (valueAt(trades, 'row|', isOf('mint')).fee = 1),
    says('money', "row's net")],
  ['a sale whose row has no fee', ({ trades }) => (valueAt(trades, 'row|', isOf('sale'))[2] = 0),
    says('money', "statement's rows")],
  ["a row of somebody else's sale", ({ trades }) => {
    const key = keyOf(trades, 'row|', isOf('sale'));
    trades.set(key.replace(/\|.*\|/, `|${history.eve.name}|`), trades.get(key));
  }, says('money', 'of no mint, receipt')],
  ['a packed receipt with another price', (state) => (packedSale(state)[0][10] = 3),
    says('signature', 'does not hold')],
  ['a packed receipt that is cut short', (state) => packedSale(state).splice(1), says('receipt', 'malformed')],
  ["a sale's outcome that names another receipt", ({ trades }) => {
    const { id } = history.sale.value.receipt;
    trades.set(keyOf(trades, 'outcome|', (told) => told === id), history.refunded.value.receipt.id);
  }, says('receipt', "its order's outcome")],
  ['a claim without its debt', ({ trades }) => trades.delete(keyOf(trades, 'debt|')),
    says('money', 'which is not there')],
  ['a forgiven debt', ({ trades }) => ['debt|', 'claim|'].forEach((table) => trades.delete(keyOf(trades, table))),
    says('money', 'sum of its debts', { expected: 0, found: 60 })],
  ['a payout taken off hold', ({ trades }) => trades.delete(keyOf(trades, 'hold|')),
    says('money', 'on hold', { expected: 5, found: 0 })],
  ['a forged signature', (state) => (sale(state).request = withForgedSignature(history.sale.request)),
    says('signature', 'does not hold')],
  ['a revoked key that was dropped', ({ clients }) => clients.delete(keyOf(clients, 'key|', (key) => key.revokedAt)),
    says('signature', 'never the account')],
  ['a key replaced by another', ({ clients }) => (valueAt(clients, 'key|').publicKey = history.stranger.key.publicKey),
    says('account', 'its id')],
  ['a second admin', ({ clients }) => (clients.get(`account|${history.eve.name}`).role = 'admin'),
    says('account', 'is an admin')],
  ['a receipt with another price', (state) => (sale(state).price = 3),
    says('receipt', 'signed', { field: 'price', expected: 30, found: 3 })],
  ['a receipt with another licence', (state) => (sale(state).licence = 'exclusive'),
    says('receipt', 'signed', { field: 'licence' })],
  ['a fee that was never set', (state) => (sale(state).fee = 29), says('receipt', 'no rate')],
  ['rewritten terms', ({ trades }) => (valueAt(trades, 'terms|').territory = 'Mars'),
    says('receipt', 'terms', { field: 'terms' })],
  ['a version repriced after its sale', ({ photos }) => (valueAt(photos, `asset|${history.asset.id}`).prices.commercial = 31),
    says('receipt', 'version that was sold', { expected: 31, found: 30 })],
  ['a refund with no kill', (state) => (sale(state).refunded = true), says('receipt', 'not killed')],
  ['a licence with no receipt of its own', ({ trades }) => {
    trades.set(`holding|${history.asset.id}|${history.eve.name}|commercial`, valueAt(trades, 'holding|'));
  }, says('receipt', "another's key")],
  ['a refunded licence that is still held', ({ trades }) => delete valueAt(trades, 'holding|', (held) => held.refunded).refunded,
    says('receipt', 'other terms', { field: 'refunded' })],
  ['an offer at another price', ({ photos }) => (valueAt(photos, 'offer|').prices.editorial = 1),
    says('asset', 'offer', { field: 'prices.editorial' })],
  ['a removed version', ({ photos }) => photos.delete(keyOf(photos, 'asset|')), says('asset', 'does not follow')],
  ['a removed feed entry', ({ photos }) => photos.delete(keyOf(photos, 'feed|')), says('asset', 'gap')],
  ['an entry hidden from its topic', ({ photos }) => photos.delete(keyOf(photos, 'topic|')), says('asset', 'topic|nature')],
  ['a kill hidden from refunds', ({ photos }) => photos.delete(keyOf(photos, 'kill|')), says('asset', 'miscounted')],
  ['a value of the wrong form', ({ trades }) => trades.set(keyOf(trades, 'hold|'), 7), says('money', 'malformed')],
];

test.each(ROWS)('in imported state it finds %s', async (_name, change, finding) => {
  const market = await imported(change);
  expect(await audit(await market.fresh.auditSource!())).toMatchObject({ ok: false, finding });
});
