import { files, type LookRecord, looks, offers, takedowns } from '../../chaincode/photos/tables';
import { sales } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import type { Resemblance } from '../../protocol/findings';
import type { Offers } from '../../protocol/http/replies';
import { LOOK_ALIKE_BITS, SIMILAR_BITS } from '../../protocol/look';
import type { LicenceCounts } from '../orders/licence-counts';
import type { KnownLooks } from './known-looks';
import type { Match } from './look-index';

/** A time lapse has thousands of frames that match, and only the nearest are looked up. */
const MOST_MATCHES = 500;
const MOST_SIMILAR = 100;

/** Matches looks against all that the ledger lists. */
export class LookAlikes {
  constructor(
    private readonly reader: MarketReader,
    private readonly licenceCounts: LicenceCounts,
    private readonly known: KnownLooks,
  ) {}

  /** Why a new file must wait for an admin, if it must. `asset` is the one whose file it replaces. */
  async resemblance(
    photographer: string,
    look: string,
    asset?: string,
  ): Promise<Resemblance | undefined> {
    const { reader } = this;
    const near = await this.known.near(look, LOOK_ALIKE_BITS);
    const isHers = (match: Pick<Match, 'photographer'>): boolean =>
      match.photographer === photographer;
    const nearest = [near.filter((match) => !isHers(match)), near.filter(isHers)];
    const records = await this.recordsOf(nearest.flatMap((some) => some.slice(0, MOST_MATCHES)));
    const others = records.filter((record) => record.asset !== asset);
    if (others.length === 0) return undefined;

    await reader.catchUp('trades');
    const [offered, down, closed] = await Promise.all([
      reader.read(others.map((record) => offers.at(record.asset))),
      reader.read(others.map((record) => takedowns.at(record.asset))),
      reader.read(others.map((record) => sales.at(record.asset))),
    ]);
    const causeOf = (record: LookRecord, at: number): Resemblance['cause'] | undefined => {
      if (down[at]) return down[at].releasedTo === photographer ? undefined : 'taken_down';
      if (offered[at]?.withdrawnBy !== undefined) return 'taken_down';
      if (closed[at]?.closed === 'sold' && !record.isCover) return 'sold';
      return isHers(record) ? undefined : 'another_account';
    };
    return others.flatMap((record, at) => {
      const cause = causeOf(record, at);
      return cause ? [{ asset: record.asset, version: record.version, cause }] : [];
    })[0];
  }

  /** The photographer's other assets that show nearly the same, and what they have sold. */
  async similarFrames({ id, sha256, photographer }: Asset): Promise<Offers['similar']> {
    const { reader } = this;
    const look = (await reader.get(files.at(sha256)))?.look;
    if (look === undefined) return [];
    const near = (await this.known.near(look, SIMILAR_BITS, photographer)).slice(
      0,
      MOST_SIMILAR + 1,
    );
    const ids = [...new Set((await this.recordsOf(near)).map(({ asset }) => asset))];
    const [offered, closed] = await Promise.all([
      reader.read(ids.map((asset) => offers.at(asset))),
      reader.read(ids.map((asset) => sales.at(asset))),
    ]);
    const frames: Offers['similar'] = [];
    for (const [at, asset] of ids.entries()) {
      if (asset === id || offered[at]?.status === 'killed') continue;
      const licences = await this.licenceCounts.count(asset);
      frames.push({ asset, licences, isSoldExclusively: closed[at]?.closed === 'sold' });
    }
    return frames.sort(
      (a, b) =>
        Number(b.isSoldExclusively) - Number(a.isSoldExclusively) || b.licences - a.licences,
    );
  }

  private async recordsOf(matches: Match[]): Promise<LookRecord[]> {
    const records = await this.reader.read(matches.map(({ number }) => looks.at(number)));
    return records.filter((record) => record !== undefined);
  }
}
