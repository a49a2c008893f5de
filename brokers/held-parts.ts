import { readFile } from 'node:fs/promises';
import type { Role } from '../confidential/blind/charter';
import { partPurpose, type Parts, readPart } from '../confidential/blind/parts';
import { unsealFrom } from '../confidential/seal';
import { RefusalError } from '../protocol/refusals';
import type { BlobRef } from '../protocol/sealed';
import type { Home } from './home';

/** A broker's secrets for the present epoch and for any to come, stored as they were sealed. */
export class HeldParts<R extends Role> {
  private readonly opened = new Map<number, Promise<Parts[R]>>();

  constructor(
    private readonly home: Home,
    private readonly role: R,
  ) {}

  /** 0 if there is none. */
  highest(): number {
    return this.home.database.row<[number | null]>('SELECT max(epoch) FROM parts')?.[0] ?? 0;
  }

  /** The same part again changes nothing. */
  async hold(epoch: number, part: BlobRef, chunks: AsyncIterable<Buffer>): Promise<void> {
    if (this.has(epoch, part)) return;
    await this.home.files.receive(part, chunks, async (file) => {
      const opened = await this.open(epoch, file);
      if (this.has(epoch, part)) return false;
      this.home.database.run('INSERT INTO parts VALUES (?, ?, ?)', epoch, part.sha256, file);
      this.opened.set(epoch, Promise.resolve(opened));
      return true;
    });
  }

  async of(epoch: number): Promise<Parts[R]> {
    const [file] =
      this.home.database.row<[string]>('SELECT file FROM parts WHERE epoch = ?', epoch) ?? [];
    if (file === undefined) {
      throw new RefusalError('version_changed', `The ${this.role} has no part of epoch ${epoch}.`);
    }
    const opening = this.opened.get(epoch) ?? this.open(epoch, file);
    this.opened.set(epoch, opening);
    return opening.catch((cause: unknown) => {
      this.opened.delete(epoch);
      throw new Error(`The part of epoch ${epoch} cannot be opened: ${String(cause)}`, { cause });
    });
  }

  /** Old secrets would only help whoever gets hold of the folder. */
  async forgetBefore(epoch: number): Promise<void> {
    const { database, files } = this.home;
    const old = database.rows<[string]>('SELECT file FROM parts WHERE epoch < ?', epoch);
    database.run('DELETE FROM parts WHERE epoch < ?', epoch);
    for (const opened of this.opened.keys()) if (opened < epoch) this.opened.delete(opened);
    for (const [file] of old) await files.remove(file);
  }

  private has(epoch: number, { sha256 }: BlobRef): boolean {
    const [held] =
      this.home.database.row<[string]>('SELECT sha256 FROM parts WHERE epoch = ?', epoch) ?? [];
    if (held === sha256) return true;
    if (epoch > this.highest()) return false;
    const detail = `The ${this.role} has been given epoch ${this.highest()} already.`;
    throw new RefusalError('version_changed', detail);
  }

  private async open(epoch: number, file: string): Promise<Parts[R]> {
    const { charter, identity, files } = this.home;
    const sealed = await readFile(files.pathOf(file));
    const purpose = partPurpose(this.role, epoch);
    return readPart(
      this.role,
      await unsealFrom(charter.authority, identity, purpose, sealed, 'The part'),
    );
  }
}
