import { creditedMints, reversals } from '../../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../../protocol/account';
import { mintId, type Payout } from '../../protocol/accounting';
import { type Action, ACTIONS, type InputOf, type Results } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import { type Answer, type Step, STEP_CHANNEL } from '../../protocol/batch';
import { byChannel, type Channel } from '../../protocol/channels';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { auditedBalances, postedRows, statementOf, sum } from '../conformance/books';
import {
  codeOf,
  orderFor,
  publication,
  type Signer,
  type TestMarket,
  valueOf,
} from '../conformance/market';
import { type Expected, MoneyModel, type Wish } from './money-model';
import type { Move } from './money-moves';

interface Item {
  channel: Channel;
  sent: unknown;
  /** Tells the model of this item, when the ledger takes it. */
  predict(): Expected;
  wish?: Wish;
}

const step = (sent: Step, predict: Item['predict']): Item => ({
  channel: STEP_CHANNEL[sent.step],
  sent,
  predict,
});

/** Queues moves by channel, and checks the ledger against the model whenever a queue is sent. */
export class History {
  readonly model = new MoneyModel();
  /** Each channel's kinds of answer. */
  readonly seen = new Set<string>();
  private readonly queues = byChannel((): Item[] => []);
  private readonly past: Item[] = [];
  private readonly firstAnswers = new Map<string, Answer>();
  private readonly assets = new Map<number, Asset>();
  /** Their ids, in the model's order. */
  private readonly payouts = new Set<string>();
  private readonly receipts = new Set<string>();
  /** By account: a reader that takes one page now and then, and the rows that it has seen. */
  private readonly readers = new Map<string, { cursor: string; seen: string[] }>();
  private readonly accounts: { name: string }[];

  constructor(
    private readonly market: TestMarket,
    private readonly people: Signer[],
  ) {
    this.accounts = [...people, { name: FEE_ACCOUNT }];
  }

  async play(move: Move): Promise<void> {
    if (move.kind === 'send') return this.send(move.channel);
    if (move.kind === 'poll') return this.poll(this.accounts[move.who].name, move.limit);
    const item = await this.itemFor(move);
    if (!item) return;
    this.queues[item.channel].push(item);
    this.past.push(item);
  }

  async send(channel: Channel): Promise<void> {
    const items = this.queues[channel].splice(0);
    if (items.length === 0) return;
    const answers = await this.market.apply(
      channel,
      items.map(({ sent }) => sent),
    );
    expect(answers).toMatchObject(items.map((item) => item.predict()));

    for (const [index, { sent, wish }] of items.entries()) {
      const answer = answers[index];
      this.seen.add(`${channel} ${codeOf(answer)}`);
      if (typeof sent !== 'string' || answer === 'behind') continue;
      expect(answer).toEqual(this.firstAnswers.get(sent) ?? answer);
      this.firstAnswers.set(sent, answer);
      if (codeOf(answer) !== 'ok') continue;
      if (wish?.kind === 'payout' || wish?.kind === 'fees')
        this.payouts.add(valueOf<Payout>(answer).id);
      if (wish?.kind === 'order')
        this.receipts.add(valueOf<Results['order.place']>(answer).receipt.id);
      if (wish?.kind !== 'publish' || this.assets.has(wish.file)) continue;
      const { asset: id } = valueOf<Results['asset.publish']>(answer);
      this.assets.set(wish.file, (await this.market.reader.query('photos', 'Asset', { id }))!);
    }
    if (channel === 'trades') await this.checkWallets();
  }

  /** Rows never change, so one that is wrong is still wrong at the end. */
  async checkStatements(): Promise<void> {
    const { market, accounts, readers } = this;
    await auditedBalances(market, ...accounts);
    for (const account of accounts) {
      const { cursor, seen } = readers.get(account.name) ?? { cursor: '', seen: [] };
      const { rows } = await postedRows(market, account, cursor);
      const all = (await statementOf(market, account)).map(({ id }) => id);
      expect([...seen, ...rows.map(({ id }) => id)].sort()).toEqual(all.sort());
    }
  }

  private async poll(account: string, limit: number): Promise<void> {
    const { cursor: after, seen } = this.readers.get(account) ?? { cursor: '', seen: [] };
    const query = { account, after, limit, posted: true };
    const { cursor, items } = await this.market.reader.query('trades', 'Statement', query);
    this.readers.set(account, { cursor, seen: [...seen, ...items.map(({ id }) => id)] });
  }

  private async checkWallets(): Promise<void> {
    const { market, accounts, model } = this;
    const { reader } = market;
    const limit = LIMITS.pageItems;
    const wallets = await Promise.all(accounts.map((account) => market.wallet(account)));
    const { items: mints } = await reader.query('admin', 'Mints', { limit });
    const credited = mints.slice(0, (await reader.get(creditedMints.at())) ?? 0);
    const reversed = await reader.read(credited.map(({ number }) => reversals.at(number)));
    const { items: paid } = await reader.query('trades', 'Payouts', { status: 'paid', limit });
    const total = (items: ({ amount: number } | undefined)[]) =>
      sum(items.map((item) => item?.amount ?? 0));

    expect(Math.min(...wallets.map(({ balance }) => balance))).toBeGreaterThanOrEqual(0);
    expect(sum(wallets.map(({ balance, onHold }) => balance + onHold))).toBe(
      total(credited) - total(reversed) - total(paid),
    );
    expect(wallets).toMatchObject(accounts.map(({ name }) => model.books.wallet(name)));
  }

  private async itemFor(move: Exclude<Move, { kind: 'send' | 'poll' }>): Promise<Item | undefined> {
    const { market, model, people } = this;
    const { admin } = market;
    const by = people['who' in move ? move.who : 0];
    const pick = 'pick' in move ? move.pick : 0;
    const [file, asset] = [...this.assets].at(pick % this.assets.size) ?? [];
    // Now and then one that does not exist yet.
    const mint = 1 + (pick % (model.mints.length + 1));
    const request = <A extends Action>(
      signer: Signer,
      action: A,
      input: InputOf<A>,
      wish: Wish,
    ) => {
      const id = String('id' in move && move.id);
      const { channel } = ACTIONS[action];
      const predict = () => model.request(signer.name, `${channel} ${signer.name} ${id}`, wish);
      return { channel, sent: market.sign(signer, action, input, { id }), predict, wish };
    };

    switch (move.kind) {
      case 'repeat':
        return this.past[pick % this.past.length];
      case 'relay': {
        const through = Math.max(1, model.mints.length - move.short);
        return step({ step: 'mints.credit', through }, () => model.relay(through));
      }
      case 'refund': {
        const through = Math.max(1, model.kills.length - move.short);
        return step({ step: 'kills.refund', through }, () => model.refund(through));
      }
      case 'free':
        return step({ step: 'reference.free', mint }, () => model.free(mint));
      case 'repay':
        return step({ step: 'debts.repay', account: by.name }, () => model.repay(by.name));
      case 'fold': {
        const { account, inbox } = await market.wallet(this.accounts.at(move.who - 1)!);
        const entries = inbox.slice(move.skip);
        return step({ step: 'inbox.fold', account, entries }, () => ({ ok: true, value: {} }));
      }
      case 'mint': {
        const input = {
          account: by.name,
          amount: move.amount,
          reference: `bank ${move.reference}`,
        };
        return request(admin, 'coins.mint', input, { kind: 'mint', ...input });
      }
      case 'reverse': {
        const input = { mint: mintId(mint), reason: 'Mistyped' };
        return request(admin, 'mint.reverse', input, { kind: 'reverse', mint });
      }
      case 'fee': {
        const { basisPoints } = move;
        return request(
          admin,
          'fee.set',
          { feeBasisPoints: basisPoints },
          { kind: 'fee', basisPoints },
        );
      }
      case 'publish': {
        const { file, prices } = move;
        const input = publication({ sha256: sha256Hex(String(file)), prices });
        return request(by, 'asset.publish', input, { kind: 'publish', file, prices });
      }
      case 'kill':
        if (!asset) return undefined;
        return request(
          by,
          'asset.kill',
          { asset: asset.id, reason: 'Staged' },
          { kind: 'kill', file },
        );
      case 'order': {
        if (!asset) return undefined;
        const { licence, earlier } = move;
        const price = (asset.prices[licence] ?? 1) + move.overpay;
        const input = orderFor(asset, licence, { price, earlierLicences: earlier });
        return request(by, 'order.place', input, { kind: 'order', file, licence, price, earlier });
      }
      case 'payout': {
        const amount = Math.max(1, model.books.wallet(by.name).balance - move.leave);
        return request(by, 'payout.request', { amount }, { kind: 'payout', amount });
      }
      case 'fees': {
        const amount = Math.max(1, model.books.wallet(FEE_ACCOUNT).balance);
        return request(admin, 'fees.payout', { amount }, { kind: 'fees', amount });
      }
      case 'advance': {
        const { items } = await market.reader.query('trades', 'Debts', {});
        const receipt = items[pick % items.length]?.receipt;
        if (!receipt) return undefined;
        const sale = [...this.receipts].indexOf(receipt);
        return request(admin, 'debt.pay', { receipt }, { kind: 'advance', sale });
      }
      case 'close': {
        const { status } = move;
        const index = this.payouts.size - 1 - move.back;
        const payout = [...this.payouts][index];
        if (!payout) return undefined;
        const wish = { kind: 'close', payout: index, status } as const;
        return status === 'cancelled'
          ? request(by, 'payout.cancel', { payout }, wish)
          : request(admin, 'payout.settle', { payout, status, reference: null }, wish);
      }
    }
  }
}
