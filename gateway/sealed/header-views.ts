import { buffer } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { ConfidentialError } from '../../confidential/errors';
import { Marks } from '../../confidential/marks';
import { parseHeader } from '../../confidential/sealed/header';
import type { Routable } from '../../confidential/sealed/router';
import { Coalescer } from '../../support/coalesce';
import { KIB, MIB } from '../../protocol/limits';
import type { BlobRef } from '../../protocol/sealed';
import type { Blobs } from '../../store/object-store';
import { HashMismatchError } from '../../store/verified-stream';

const CACHED_BYTES = 64 * MIB;
const BYTES_PER_LABEL = 32;
const BYTES_PER_ADDRESSEE = 80;

/** All that a broker needs of a header. */
export interface HeaderView extends Routable {
  /** The fingerprints to which its letters are addressed. */
  addressees: ReadonlySet<string>;
}

/** `undefined` if the store has no whole copy. */
export async function readHeaderBytes(store: Blobs, ref: BlobRef): Promise<Buffer | undefined> {
  try {
    const blob = await store.openBlob(ref.sha256, ref.bytes);
    return blob && (await buffer(blob.stream));
  } catch (error) {
    if (error instanceof HashMismatchError) return undefined;
    throw error;
  }
}

/** `undefined` for what this version cannot read, such as a later format that a newer gateway took. */
function viewOf(header: Buffer): HeaderView | undefined {
  try {
    const { nonce, labels, letters } = parseHeader(header);
    const addressees = new Set(letters.map(({ to }) => to));
    // The nonce is copied, since a slice would keep the whole header in the cache.
    return { nonce: Buffer.from(nonce), labels: new Marks(labels), addressees };
  } catch (error) {
    if (error instanceof ConfidentialError) return undefined;
    throw error;
  }
}

/** Reads each header from the store once, however many readers pass over it. */
export class HeaderViews {
  private readonly reading = new Coalescer<HeaderView | undefined>();
  private readonly cached = new LRUCache<string, HeaderView>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ labels, addressees }) =>
      KIB + labels.count * BYTES_PER_LABEL + addressees.size * BYTES_PER_ADDRESSEE,
  });

  constructor(private readonly store: Blobs) {}

  /** `undefined` if it is lost or unreadable, which must not hold up the entries after it. */
  async of(ref: BlobRef): Promise<HeaderView | undefined> {
    return this.cached.get(ref.sha256) ?? this.reading.run(ref.sha256, () => this.read(ref));
  }

  private async read(ref: BlobRef): Promise<HeaderView | undefined> {
    const known = this.cached.get(ref.sha256);
    if (known) return known;
    const bytes = await readHeaderBytes(this.store, ref);
    const view = bytes && viewOf(bytes);
    if (view) this.cached.set(ref.sha256, view);
    return view;
  }
}
