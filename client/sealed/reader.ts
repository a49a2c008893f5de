import { type ConfidentialAsset } from '../../confidential/asset';
import { ConfidentialError, damaged } from '../../confidential/errors';
import type { Identity } from '../../confidential/identity';
import type { Header } from '../../confidential/sealed/header';
import type { Answer, EditNews } from '../../confidential/sealed/letters';
import { lettersIn, readEntry, type Step } from '../../confidential/sealed/reading';
import { selectorOf } from '../../confidential/sealed/wraps';
import { type Following, WAIT_SECONDS } from '../confidential/reconnect';
import { type SavedFile, saveDecrypted } from '../confidential/save-file';
import { DamagedDownloadError } from '../errors';
import { readState, type ReadingState, saveState, UNREAD, withNews } from './reading-state';
import type { LocalCache } from './local-cache';
import { type KilledScoop, type Scoops } from './scoops';
import { fetchBody, fetchHeader, listInOrder, type Source, twoHistories } from './source';

export type SealedEvent = { sequence: number } & (
  | ({ type: 'publication'; abstract: string | null } & SavedFile)
  | Answer
  | EditNews
  | KilledScoop
  /** Only with `skipLost`. */
  | { type: 'lost'; detail: string }
  /** The source has later entries but not the next, which may have been for this reader. */
  | { type: 'incomplete'; detail: string }
);

export interface ReaderOptions extends Following {
  /** Go on past what is lost or damaged. It is then not offered again. */
  skipLost?: boolean | undefined;
  /** Stop after this many publications. */
  limit?: number | undefined;
}

/** One member's reading of one source. An entry counts as read once the loop asks for the next. */
export class Reader {
  private state = UNREAD;
  private publications = 0;

  constructor(
    private readonly cache: LocalCache,
    private readonly identity: Identity,
    private readonly source: Source,
    private readonly folder: string,
    private readonly options: ReaderOptions,
    private readonly scoops: Scoops,
  ) {}

  /** `vet` runs before each page that has entries, however long it was waited for. */
  async *events(vet: () => Promise<void>): AsyncGenerator<SealedEvent, void> {
    const { source, cache } = this;
    const { follow, signal, limit = Infinity } = this.options;
    this.state = await readState(cache);
    let after = source.isBroker ? this.state.scanned : this.state.place.cursor;
    for (let more = true, isFirst = true; (more || follow) && !signal?.aborted; isFirst = false) {
      const { stretch } = this.state.place;
      const selector = stretch ? selectorOf(cache.charter.mode, stretch) : undefined;
      const interest = { to: this.identity.fingerprint, selector };
      const waitSeconds = more ? 0 : WAIT_SECONDS;
      const page = await listInOrder(source, { after, interest, waitSeconds, signal });
      if (isFirst || page.items.length > 0) await vet();
      for (const sequence of page.items) {
        yield* this.read(sequence);
        if (this.publications >= limit || signal?.aborted) return;
      }
      [after, more] = [page.cursor, page.more];
      if (source.isBroker && after > this.state.scanned) await this.keep({ scanned: after });
      if (source.isBroker && !more) yield* this.scoops.newKills();
    }
    const { cursor } = this.state.place;
    if (source.isBroker || cursor >= after) return;
    const detail = `${source.label} lacks some entries after ${cursor}. If one is for you, it must come from another source.`;
    yield { type: 'incomplete', sequence: cursor, detail };
  }

  private async *read(sequence: number): AsyncGenerator<SealedEvent, void> {
    const { cache, source, options } = this;
    const header = yield* this.unlessLost(sequence, () =>
      fetchHeader(source, cache, sequence, options.signal),
    );
    if (!header) return;
    const step = await this.stepFor(header);
    if (step.lost !== undefined) {
      const detail = `Entry ${sequence} shows that ${source.label} has passed over ${step.lost} for you.`;
      if (!options.skipLost) throw await this.gap(detail);
      yield { type: 'lost', sequence, detail };
    }

    let next = { ...this.state, place: step.place };
    for (const news of step.news) {
      const told = withNews(next, news, sequence);
      if (told) yield { ...news, sequence };
      next = told ?? next;
    }
    const { fileKey } = step;
    const saved = fileKey && (yield* this.unlessLost(sequence, () => this.save(header, fileKey)));
    // The header is stored after its file, so that a reader of this cache never finds the file
    // missing.
    await cache.keep(header);
    if (saved) {
      this.publications += 1;
      yield { type: 'publication', sequence, abstract: header.abstract, ...saved };
    }
    // With new keys, the broker must be asked again from here: it scanned ahead with the old ones.
    const hasNewKeys = step.place.keyings !== this.state.place.keyings;
    const scanned = hasNewKeys ? Math.min(next.scanned, sequence) : next.scanned;
    await this.keep({ ...next, scanned: source.isBroker ? sequence : scanned });
  }

  /** Behind the cursor, another source has given all keys and publications, but maybe not all news. */
  private async stepFor(header: Header): Promise<Step> {
    const { place } = this.state;
    const { identity, cache } = this;
    if (header.sequence > place.cursor) return readEntry(place, header, identity, cache.charter);
    const known =
      header.sequence === place.cursor
        ? place.head
        : (await cache.soundHeader(header.sequence))?.ref.sha256;
    if (known && known !== header.ref.sha256) throw twoHistories(this.source, cache, header);
    const letters = await lettersIn(header, identity, cache.charter);
    return { place, news: letters.filter((letter) => letter.type !== 'keys') };
  }

  private async save({ sequence, body }: Header, fileKey: Buffer): Promise<SavedFile | undefined> {
    if (!body) return undefined;
    const { cache, folder } = this;
    const { publisher, name } = cache.charter;
    const what = `The file of entry ${sequence}`;
    await fetchBody(this.source, cache, { sequence, body }, this.options.signal);
    try {
      let sent: ConfidentialAsset | undefined;
      const saved = await saveDecrypted(cache.bodies.pathOf(body), fileKey, {
        folder,
        prefix: `${publisher}-${name}-${sequence}`,
        what,
        vet(asset) {
          if (asset.photographer !== publisher)
            throw damaged(what, 'it names another photographer');
          sent = asset;
        },
      });
      if (sent) await this.scoops.remember(sequence, sent);
      return saved;
    } catch (error) {
      // It may have rotted in the cache, and is then fetched again next time.
      if (error instanceof ConfidentialError) await cache.bodies.remove(body);
      throw error;
    }
  }

  private async *unlessLost<T>(
    sequence: number,
    fetch: () => Promise<T>,
  ): AsyncGenerator<SealedEvent, T | undefined> {
    try {
      return await fetch();
    } catch (error) {
      const isLost =
        error instanceof DamagedDownloadError ||
        (error instanceof ConfidentialError && ['damaged', 'missing'].includes(error.code));
      if (!isLost || !this.options.skipLost) throw error;
      yield { type: 'lost', sequence, detail: error.message };
      return undefined;
    }
  }

  /** The next broker is asked for all that follows the cursor again. */
  private async gap(detail: string): Promise<ConfidentialError> {
    await this.keep({ scanned: Math.min(this.state.scanned, this.state.place.cursor) });
    return new ConfidentialError('gap', detail);
  }

  private async keep(changes: Partial<ReadingState>): Promise<void> {
    const next = { ...this.state, ...changes };
    if (JSON.stringify(next) !== JSON.stringify(this.state)) await saveState(this.cache, next);
    this.state = next;
  }
}
