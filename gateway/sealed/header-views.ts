import { buffer } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { Marks } from '../../confidential/marks';
import { parseHeader } from '../../confidential/sealed/header';
import type { Routable } from '../../confidential/sealed/router';
import { Coalescer } from '../../network/coalesce';
import { KIB, MIB } from '../../protocol/limits';
import type { BlobRef } from '../../protocol/sealed';
import type { Blobs } from '../store/object-store';

const CACHED_BYTES = 64 * MIB;
const BYTES_PER_LABEL = 32;
const BYTES_PER_ADDRESSEE = 80;

/** All that a broker needs of a header. */
export interface HeaderView extends Routable {
  /** The fingerprints to which its letters are addressed. */
  addressees: ReadonlySet<string>;
}

export async function readHeaderBytes(store: Blobs, ref: BlobRef): Promise<Buffer | undefined> {
  const blob = await store.openBlob(ref.sha256, ref.bytes);
  return blob && buffer(blob.stream);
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

  /** `undefined` if the store has lost it. */
  async of(ref: BlobRef): Promise<HeaderView | undefined> {
    return this.cached.get(ref.sha256) ?? this.reading.run(ref.sha256, () => this.read(ref));
  }

  private async read(ref: BlobRef): Promise<HeaderView | undefined> {
    const known = this.cached.get(ref.sha256);
    if (known) return known;
    const bytes = await readHeaderBytes(this.store, ref);
    if (!bytes) return undefined;
    const { nonce, labels, letters } = parseHeader(bytes);
    const addressees = new Set(letters.map(({ to }) => to));
    const view = { nonce, labels: new Marks(labels), addressees };
    this.cached.set(ref.sha256, view);
    return view;
  }
}
