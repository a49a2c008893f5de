import type { EditState } from '../../protocol/edit-rules';
import type { Filtered } from '../../protocol/filter';
import {
  type BlobRef,
  type Charter,
  feedId,
  fingerprintOf,
  type SealingKeys,
} from '../../protocol/sealed';
import { ConfidentialError } from '../errors';
import type { Identity } from '../identity';
import { Marks, newNonce } from '../marks';
import { type Change, type Keyed, type Published, readMemo, writeMemo } from './changes';
import { type Header, MAX_LETTERS, signHeader } from './header';
import { sealToMember, type ToMember } from './letters';
import { Members, type Readership, type SavedMembers } from './members';
import type { Stretch } from './stretches';
import { wrapFor } from './wraps';

export interface Letter {
  to: SealingKeys;
  letter: ToMember;
}

export interface Publication extends Omit<Published, 'type'> {
  body: BlobRef;
  abstract: string | null;
  /** Only for a new version. */
  past?: Past | undefined;
}

/** What an asset's earlier versions mean for its next. */
export interface Past extends Readership {
  /** Filters that match one of these get it too. */
  versions: readonly Filtered[];
}

/** What an entry is to say. */
export interface Draft {
  changes: Change[];
  letters: Letter[];
  publication?: Publication;
}

export interface SealedEdit {
  asset: string;
  member: string;
  edit: EditState;
}

export interface SavedRoster extends SavedMembers {
  sequence: number;
  head: string | null;
  heard: string[];
  edits: SealedEdit[];
  versions: [asset: string, sequences: number[]][];
  files: [sha256: string, asset: string][];
}

const NO_LABELS = { labels: Buffer.alloc(0), wraps: Buffer.alloc(0) };

export const editKey = (asset: string, member: string): string => `${asset} ${member}`;

/** All that a publisher knows of her feed, as of one entry. */
export class Roster {
  sequence: number;
  head: string | null;
  readonly members: Members;
  readonly heard: Set<string>;
  readonly edits: Map<string, SealedEdit>;
  /** The entries that hold each asset's versions, in order. */
  readonly versions: Map<string, number[]>;
  readonly files: Map<string, string>;

  constructor(
    private readonly publisher: Identity,
    private readonly charter: Charter,
    saved?: SavedRoster,
  ) {
    this.sequence = saved?.sequence ?? 0;
    this.head = saved?.head ?? null;
    this.members = new Members(charter.mode, saved);
    this.heard = new Set(saved?.heard);
    this.edits = new Map(saved?.edits.map((one) => [editKey(one.asset, one.member), one]));
    this.versions = new Map(saved?.versions);
    this.files = new Map(saved?.files);
  }

  save(): SavedRoster {
    return {
      sequence: this.sequence,
      head: this.head,
      ...this.members.save(),
      heard: [...this.heard],
      edits: [...this.edits.values()],
      versions: [...this.versions],
      files: [...this.files],
    };
  }

  /** Takes in an entry that was written earlier, or by another device. Gives whom it was for. */
  replay(header: Header): Stretch[] {
    if (header.sequence !== this.sequence + 1 || header.previous !== this.head) {
      const message = `Entry ${header.sequence} does not follow entry ${this.sequence} of this device.`;
      throw new ConfidentialError('forked', message);
    }
    for (const change of readMemo(this.publisher, header)) this.apply(change);
    const routable = { nonce: header.nonce, labels: new Marks(header.labels) };
    const audience = this.members.stretches.labelledIn(routable);
    for (const stretch of audience) stretch.count += 1;
    this.advanceTo(header);
    return audience;
  }

  /**
   * Makes the next entry. A publication waits until all keys that are due at `now` have been sent,
   * so if they are too many for one entry, this one has no body and the draft must be given again.
   * The roster has moved on afterwards: if the entry is not kept, it must not be used any more.
   */
  async compose(draft: Draft, now: string): Promise<{ header: Header; reached: number }> {
    const past = draft.publication?.past;
    const outsiders = past && this.members.outside(past);
    const keyings = draft.publication ? dueKeys(this.members.rekeying(now, outsiders)) : [];
    const room = MAX_LETTERS - draft.letters.length;
    const { changes, letters, publication }: Draft =
      keyings.length > room ? { changes: [], letters: [] } : draft;
    const keyed = keyings.slice(0, room);

    const sequence = this.sequence + 1;
    const sealed = await Promise.all(
      [...keyed.map((change) => this.letterFor(change)), ...letters].map(async (letter) => ({
        to: fingerprintOf(letter.to),
        sealed: await sealToMember(this.publisher, this.charter, sequence, letter),
      })),
    );
    const all = [...keyed, ...changes, ...(publication ? [published(publication)] : [])];
    for (const change of all) this.apply(change);

    const nonce = newNonce();
    const audience = publication
      ? this.members.audience([...(past?.versions ?? []), publication.asset], outsiders)
      : [];
    for (const stretch of audience) stretch.count += 1;
    const header = signHeader(this.publisher, {
      feed: feedId(this.charter),
      sequence,
      previous: this.head,
      body: publication?.body ?? null,
      abstract: publication?.abstract ?? null,
      // Their order would show who shares a filter.
      letters: sealed.sort((a, b) => (a.to < b.to ? -1 : Number(a.to > b.to))),
      nonce,
      ...(publication
        ? wrapFor(this.charter.mode, audience, nonce, Buffer.from(publication.fileKey, 'hex'))
        : NO_LABELS),
      memo: writeMemo(this.publisher, nonce, all),
    });
    this.advanceTo(header);
    return { header, reached: audience.length };
  }

  private letterFor({ member: name, stretch }: Keyed): Letter {
    const member = this.members.get(name);
    if (!member) throw new Error(`Keys are due to ${name}, who is no member`);
    const keys = stretch && {
      id: stretch.id,
      matchKey: stretch.matchKey,
      wrapKey: stretch.wrapKey,
    };
    const countBefore = member.holds?.count ?? 0;
    return {
      to: member.keys,
      letter: { type: 'keys', serial: member.keyings + 1, countBefore, keys },
    };
  }

  private apply(change: Change): void {
    switch (change.type) {
      case 'standing':
        this.members.setStanding(change);
        return;
      case 'keyed':
        this.members.setKeys(change);
        return;
      case 'heard':
        for (const id of change.letters) this.heard.add(id);
        return;
      case 'edit': {
        const { asset, member, edit } = change;
        this.edits.set(editKey(asset, member), { asset, member, edit });
        return;
      }
      case 'published': {
        const { id } = change.asset;
        this.members.finishSending();
        this.versions.set(id, [...(this.versions.get(id) ?? []), this.sequence + 1]);
        this.files.set(change.sha256, id);
        if (change.forSale) this.files.set(`scoop ${change.sealedPicture?.picture ?? ''}`, id);
      }
    }
  }

  private advanceTo({ sequence, ref }: Header): void {
    this.sequence = sequence;
    this.head = ref.sha256;
  }
}

/** At most one more than an entry holds. */
function dueKeys(rekeying: Iterable<Keyed>): Keyed[] {
  const due: Keyed[] = [];
  for (const keyed of rekeying) if (due.push(keyed) > MAX_LETTERS) break;
  return due;
}

function published({ body, abstract, past, ...publication }: Publication): Published {
  return { type: 'published', ...publication };
}
