import fc from 'fast-check';
import { creditedMints } from '../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../protocol/account';
import type { Results } from '../protocol/actions';
import { type Asset, Licence } from '../protocol/asset';
import type { Answer } from '../protocol/batch';
import { sha256Hex } from '../protocol/hashing';
import {
  codeOf,
  orderFor,
  publication,
  type Signer,
  TestMarket,
  valueOf,
} from './conformance/market';
import { freshEmbedded } from './support/fresh-embedded';
import { type Expected, MoneyModel, type Wish } from './support/money-model';

const SEED = Number(process.env.SEED ?? 20_240_229);
const RUNS = Number(process.env.RUNS ?? 40);

const ROLES = ['photographer', 'photographer', 'customer', 'customer'] as const;
const CHANNEL_OF = { mint: 'admin', fee: 'admin', publish: 'photos', order: 'trades' } as const;
type MoneyChannel = (typeof CHANNEL_OF)[Wish['kind']];

// Few accounts, files, references and ids, so that they often meet.
const who = fc.nat(ROLES.length - 1);
const price = fc.integer({ min: 1, max: 40 });
const id = fc.nat(60);
const move = <K extends string, T>(
  weight: number,
  kind: K,
  fields: { [F in keyof T]: fc.Arbitrary<T[F]> },
) => ({
  weight,
  arbitrary: fc.record(fields).map((values) => ({ kind, ...(values as T) })),
});

const anyMove = fc.oneof(
  move(4, 'mint', { id, who, amount: fc.constantFrom(7, 30, 90), reference: fc.nat(20) }),
  move(4, 'relay', { short: fc.constantFrom(0, 0, 0, 1, -1) }),
  move(1, 'fee', { id, basisPoints: fc.constantFrom(0, 1, 333, 2500, 9999, 10_000) }),
  move(3, 'publish', {
    id,
    who: fc.nat(1),
    file: fc.nat(8),
    prices: fc.record({
      editorial: price,
      commercial: fc.option(price),
      exclusive: fc.option(price),
    }),
  }),
  move(14, 'order', {
    id,
    who,
    pick: fc.nat(),
    licence: fc.constantFrom(...Licence.options, 'editorial', 'commercial'),
    overpay: fc.constantFrom(0, 0, 0, 0, 0, 0, 1),
    earlier: fc.option(fc.nat(1), { freq: 2 }),
  }),
  move(2, 'fold', { who: fc.nat(2), skip: fc.nat(1) }),
  move(4, 'repeat', { pick: fc.nat() }),
  move(8, 'send', { channel: fc.constantFrom<MoneyChannel>('admin', 'admin', 'photos', 'trades') }),
);
type Move = typeof anyMove extends fc.Arbitrary<infer T> ? T : never;

interface Item {
  channel: MoneyChannel;
  sent: unknown;
  /** Tells the model of this item, when the ledger takes it. */
  predict(): Expected;
  file?: number;
}

/** Queues moves by channel, and checks the ledger against the model whenever a queue is sent. */
class History {
  private readonly model = new MoneyModel();
  private readonly queues: Record<MoneyChannel, Item[]> = { admin: [], photos: [], trades: [] };
  private readonly past: Item[] = [];
  private readonly firstAnswers = new Map<string, Answer>();
  private readonly assets = new Map<number, Asset>();

  constructor(
    private readonly market: TestMarket,
    private readonly people: Signer[],
    private readonly seen: Set<string>,
  ) {}

  async play(move: Move): Promise<void> {
    if (move.kind === 'send') return this.send(move.channel);
    const item = await this.itemFor(move);
    if (!item) return;
    this.queues[item.channel].push(item);
    this.past.push(item);
  }

  async send(channel: MoneyChannel): Promise<void> {
    const items = this.queues[channel].splice(0);
    if (items.length === 0) return;
    const answers = await this.market.apply(
      channel,
      items.map(({ sent }) => sent),
    );
    expect(answers).toMatchObject(items.map((item) => item.predict()));

    for (const [index, { sent, file }] of items.entries()) {
      const answer = answers[index];
      this.seen.add(`${channel} ${codeOf(answer)}`);
      if (typeof sent !== 'string') continue;
      expect(answer).toEqual(this.firstAnswers.get(sent) ?? answer);
      this.firstAnswers.set(sent, answer);
      if (file === undefined || codeOf(answer) !== 'ok') continue;
      const { asset: id } = valueOf<Results['asset.publish']>(answer);
      this.assets.set(file, (await this.market.reader.query('photos', 'Asset', { id }))!);
    }
    await this.checkBalances();
  }

  private async checkBalances(): Promise<void> {
    const { reader } = this.market;
    const accounts = [...this.people, { name: FEE_ACCOUNT }];
    const balances = await this.market.balances(...accounts);
    const credited = (await reader.get(creditedMints.at())) ?? 0;
    const { items: mints } = await reader.query('admin', 'Mints', {});
    const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);

    expect(Math.min(...balances)).toBeGreaterThanOrEqual(0);
    expect(sum(balances)).toBe(sum(mints.slice(0, credited).map(({ amount }) => amount)));
    expect(balances).toEqual(accounts.map(({ name }) => this.model.balance(name)));
  }

  private async itemFor(move: Exclude<Move, { kind: 'send' }>): Promise<Item | undefined> {
    const { market, model, people } = this;
    switch (move.kind) {
      case 'repeat':
        return this.past[move.pick % this.past.length];
      case 'relay': {
        const through = Math.max(1, model.mints.length - move.short);
        const sent = { step: 'mints.credit', through };
        return { channel: 'trades', sent, predict: () => model.relay(through) };
      }
      case 'fold': {
        const { account, inbox } = await market.wallet(
          [people[0], people[1], { name: FEE_ACCOUNT }][move.who],
        );
        const sent = { step: 'inbox.fold', account, entries: inbox.slice(move.skip) };
        return { channel: 'trades', sent, predict: () => ({ ok: true, value: {} }) };
      }
      case 'mint': {
        const input = {
          account: people[move.who].name,
          amount: move.amount,
          reference: `bank ${move.reference}`,
        };
        const sent = market.sign(market.admin, 'coins.mint', input, { id: String(move.id) });
        return this.request(market.admin, move.id, sent, { kind: 'mint', ...input });
      }
      case 'fee': {
        const { basisPoints } = move;
        const sent = market.sign(
          market.admin,
          'fee.set',
          { feeBasisPoints: basisPoints },
          { id: String(move.id) },
        );
        return this.request(market.admin, move.id, sent, { kind: 'fee', basisPoints });
      }
      case 'publish': {
        const { file, prices } = move;
        const input = publication({ sha256: sha256Hex(String(file)), prices });
        const sent = market.sign(people[move.who], 'asset.publish', input, { id: String(move.id) });
        return {
          ...this.request(people[move.who], move.id, sent, { kind: 'publish', file, prices }),
          file,
        };
      }
      case 'order': {
        if (this.assets.size === 0) return undefined;
        const [file, asset] = [...this.assets][move.pick % this.assets.size];
        const { licence, earlier } = move;
        const price = (asset.prices[licence] ?? 1) + move.overpay;
        const input = orderFor(asset, licence, { price, earlierLicences: earlier });
        const sent = market.sign(people[move.who], 'order.place', input, { id: String(move.id) });
        return this.request(people[move.who], move.id, sent, {
          kind: 'order',
          file,
          licence,
          price,
          earlier,
        });
      }
    }
  }

  private request({ name }: Signer, id: number, sent: string, wish: Wish): Item {
    const channel = CHANNEL_OF[wish.kind];
    return {
      channel,
      sent,
      predict: () => this.model.request(name, `${channel} ${name} ${id}`, wish),
    };
  }
}

test('in any history the ledger answers as the model does, and coins are conserved', async () => {
  const seen = new Set<string>();
  const histories = fc.array(anyMove, { maxLength: 190, size: 'max' });

  await fc.assert(
    fc.asyncProperty(histories, fc.boolean(), async (moves, bulk) => {
      const fresh = await freshEmbedded(bulk);
      try {
        const market = new TestMarket(fresh);
        await market.init();
        const history = new History(market, await market.register(...ROLES), seen);
        for (const move of moves) await history.play(move);
        for (const channel of ['admin', 'photos', 'trades'] as const) await history.send(channel);
      } finally {
        await fresh.close();
      }
    }),
    { seed: SEED, numRuns: RUNS },
  );

  // Otherwise the histories have drifted away from the cases that matter.
  expect([...seen].sort()).toEqual([
    'admin idempotency_conflict',
    'admin ok',
    'admin reference_used',
    'photos already_published',
    'photos idempotency_conflict',
    'photos ok',
    'trades asset_sold',
    'trades behind',
    'trades earlier_licences',
    'trades idempotency_conflict',
    'trades insufficient_coins',
    'trades licence_not_offered',
    'trades ok',
    'trades own_asset',
    'trades price_changed',
  ]);
}, 300_000);
