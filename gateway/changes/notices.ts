import { offers } from '../../chaincode/photos/tables';
import { type Holding, holdings, versionFloors } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { Licence } from '../../protocol/asset';
import type { Fact } from '../../protocol/batch';
import type { Notice } from '../../protocol/change';
import type { FeedPage } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import type { Committer } from '../commit/committer';
import { unavailable } from '../commit/lane';
import { feedHead } from '../feed/head';
import type { Source } from '../feed/source';

/** How many pages of other people's changes one call reads before it answers with none. */
const PAGES_PER_CALL = 10;

interface Change {
  asset: string;
  version: number;
}

/**
 * `photos` lists every correction and kill, and `trades` knows who holds what. Joining them when
 * asked means that nothing has to be written for each holder.
 */
export class Notices {
  private readonly listeners = new Map<string, Set<() => void>>();

  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Pick<Committer, 'step'>,
  ) {}

  source(customer: string): Source {
    return {
      page: async (after, limit) => {
        const head = await feedHead(this.reader);
        return this.read(customer, after === 'latest' ? head : after, limit);
      },
      listen: (wake) => {
        const own = this.listeners.get(customer) ?? new Set();
        this.listeners.set(customer, own.add(wake));
        return {
          read: (after, limit) => this.read(customer, after, limit),
          stop: () => {
            if (own.delete(wake) && own.size === 0) this.listeners.delete(customer);
          },
        };
      },
    };
  }

  /** Takes the facts of a transaction on `photos`, and wakes only those whom they may concern. */
  async observe(facts: readonly Fact[]): Promise<void> {
    const changes = facts.flatMap((fact) =>
      fact.type === 'asset.corrected' || fact.type === 'asset.killed' ? [fact] : [],
    );
    const moderated = facts.flatMap((fact) =>
      'cursor' in fact && /withdrawn|relisted|killed/.test(fact.type) ? offers.at(fact.asset) : [],
    );
    try {
      await this.settle(changes);
      for (const { asset } of changes) await this.wakeHolders(asset);
      if (this.listeners.size === 0) return;
      for (const offer of await this.reader.read(moderated)) this.wake(offer?.photographer ?? '');
    } catch (error) {
      this.wakeAll();
      throw error;
    }
  }

  wakeAll(): void {
    for (const customer of this.listeners.keys()) this.wake(customer);
  }

  private wake(customer: string): void {
    for (const wake of this.listeners.get(customer) ?? []) wake();
  }

  private async wakeHolders(asset: string): Promise<void> {
    let page = { items: [] as string[], cursor: '', more: true };
    while (page.more && this.listeners.size > 0) {
      const query = { asset, after: page.cursor, limit: LIMITS.pageItems };
      page = await this.reader.query('trades', 'Holders', query);
      for (const customer of page.items) this.wake(customer);
    }
  }

  private async read(customer: string, after: number, limit: number): Promise<FeedPage> {
    let page: FeedPage = { items: [], cursor: after, more: true };
    for (let read = 0; read < PAGES_PER_CALL && page.more && page.items.length === 0; read++) {
      const query = { after: page.cursor, limit: LIMITS.pageItems };
      const changes = await this.reader.query('photos', 'Changes', query);
      await this.settle(changes.items.map(({ asset }) => ({ ...asset, asset: asset.id })));
      const held = await this.reader.read(
        changes.items.flatMap(({ asset }) =>
          Licence.options.map((licence) => holdings.at(asset.id, customer, licence)),
        ),
      );
      const each = Licence.options.length;
      const news: FeedPage['items'] = [];
      for (const [index, change] of changes.items.entries()) {
        const { type, asset } = change;
        const isByAdmin = type === 'killed' ? asset.editedBy !== null : type !== 'corrected';
        if (isByAdmin && asset.photographer === customer) news.push(change);
        if (type !== 'killed' && type !== 'corrected') continue;
        const own = held.slice(index * each, (index + 1) * each).filter((one) => one !== undefined);
        if (!own.some((one) => one.since < change.asset.version)) continue;
        news.push({ ...change, ...(change.type === 'killed' && (await this.refundOf(own))) });
      }
      const last = news.length > limit ? news[limit - 1] : undefined;
      page = last
        ? { items: news.slice(0, limit), cursor: last.cursor, more: true }
        : { ...changes, items: news };
    }
    return page;
  }

  /** A kill is told at once, which may be before its refunds. */
  private async refundOf(held: readonly Holding[]): Promise<Pick<Notice, 'refund'>> {
    const refund = { paid: 0, owed: 0 };
    for (const { receipt: id } of held) {
      const receipt = await this.reader.query('trades', 'Receipt', { id });
      if (receipt?.status === 'active') return {};
      refund.paid += receipt?.refund?.paid ?? 0;
      refund.owed += receipt?.refund?.owed ?? 0;
    }
    return { refund };
  }

  /** Until this is done, an order that missed a change could still make another holder. */
  private async settle(changes: readonly Change[]): Promise<void> {
    const floors = await this.reader.read(changes.map(({ asset }) => versionFloors.at(asset)));
    const open = changes.filter(({ version }, index) => (floors[index] ?? 1) < version);
    await Promise.all(
      open.map(({ asset, version }) =>
        this.committer.step({ step: 'versions.supersede', asset, version }),
      ),
    ).catch((cause: unknown) => {
      // To a reader, a step whose outcome is unknown is only a reason to ask again.
      throw Object.assign(unavailable(), { cause });
    });
  }
}
