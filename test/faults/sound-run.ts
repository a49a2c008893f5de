// A small run in which nothing went wrong, for tests to plant faults in.

export interface Attempt {
  startedAt: number;
  endedAt: number;
  answer: string;
  code?: string;
  value?: object;
}

export const told = (answer: string, more = {}): Attempt => ({
  startedAt: 10,
  endedAt: 20,
  answer,
  ...more,
});
export const done = (id: string, more = {}) => told('done', { value: { id, ...more } });
export const refused = (code: string) => told('refused', { code });

const operation = (id: string, kind: string, input: object, ...attempts: Attempt[]) => {
  const [client] = id.split('-');
  return { id, client, account: client, kind, input, attempts };
};

const entry = (cursor: number, type: string, asset: string, reason: string | null = null) => ({
  cursor,
  type,
  asset,
  version: type === 'killed' ? 2 : 1,
  sha256: `${asset}-hash`,
  topics: [asset === 'goal' ? 'sport' : 'nature'],
  reason,
});

const order = (asset: string, price: number) => ({ asset, licence: 'editorial', price });

const receipt = (id: string, reference: string, asset: string, price: number, status: string) => ({
  id,
  reference,
  ...order(asset, price),
  customer: 'cal',
  photographer: 'pia',
  fee: price / 10,
  status,
});

export function soundRun() {
  const feed = [
    entry(1, 'published', 'goal'),
    entry(2, 'published', 'oak'),
    entry(3, 'killed', 'oak', 'pia-3'),
  ];
  const history = {
    operations: [
      operation('pia-1', 'publish', { sha256: 'goal-hash' }, told('unknown'), done('goal')),
      operation('pia-2', 'publish', { sha256: 'oak-hash' }, done('oak'), done('oak')),
      operation('admin-1', 'mint', { account: 'cal', amount: 500 }, done('mint-1')),
      operation('cal-1', 'order', order('goal', 100), done('r1', { created: true })),
      operation('cal-2', 'order', order('oak', 50), done('r2', { created: true })),
      operation('cal-3', 'order', order('goal', 100), done('r1', { created: false })),
      operation('cal-4', 'order', order('goal', 9000), refused('insufficient_coins')),
      operation('cal-5', 'download', { asset: 'goal' }, told('done')),
      operation('pia-3', 'kill', { asset: 'oak' }, done('oak')),
      operation('pia-4', 'payout', { amount: 30 }, done('p1')),
      operation('pia-5', 'payout', { amount: 5 }, done('p2')),
      operation('admin-2', 'settle', { payout: 'p1', status: 'paid' }, done('p1')),
      // An unknown outcome may go either way.
      operation('admin-3', 'mint', { account: 'cal', amount: 7 }, told('unknown')),
      operation('admin-4', 'mint', { account: 'cal', amount: 8 }, told('unknown')),
      operation('admin-5', 'mint', { account: 'cal', amount: 9 }, told('unreachable')),
    ],
    readers: [
      { name: 'all', topic: null, entries: structuredClone(feed) },
      { name: 'sport', topic: 'sport', entries: structuredClone(feed.slice(0, 1)) },
    ],
    faults: [{ name: 'kill-peer', struckAt: 15, liftedAt: 30, recoveredAt: 40 as number | null }],
  };
  const hashes = (): Record<string, string | null> => ({
    'goal-hash': 'goal-hash',
    'oak-hash': 'oak-hash',
  });
  const ledger = {
    feed,
    mints: [
      { id: 'mint-1', reference: 'admin-1', account: 'cal', amount: 500 },
      { id: 'mint-2', reference: 'admin-3', account: 'cal', amount: 7 },
    ],
    receipts: [
      receipt('r1', 'cal-1', 'goal', 100, 'active'),
      receipt('r2', 'cal-2', 'oak', 50, 'refunded'),
    ],
    payouts: [
      { id: 'p1', account: 'pia', amount: 30, status: 'paid', reference: 'admin-2' },
      { id: 'p2', account: 'pia', amount: 5, status: 'pending', reference: null },
    ],
    wallets: [
      { account: 'cal', balance: 407, onHold: 0, owes: 0 },
      { account: 'pia', balance: 55, onHold: 5, owes: 0 },
      { account: 'platform', balance: 10, onHold: 0, owes: 0 },
    ],
    copies: { primary: hashes(), backup: hashes() },
  };
  return {
    history,
    ledger,
    attemptsOf: (id: string) => history.operations.find((each) => each.id === id)!.attempts,
    walletOf: (name: string) => ledger.wallets.find(({ account }) => account === name)!,
  };
}

export type Run = ReturnType<typeof soundRun>;
