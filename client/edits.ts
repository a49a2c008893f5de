import type { EditRight } from '../protocol/change';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection } from './connection';
import type { WriteOptions } from './options';

type NoteOptions = WriteOptions & { note?: string };

/** Rights to edit a caption. A customer asks and proposes; the photographer does the rest. */
export class Edits {
  constructor(private readonly connection: Connection) {}

  /** Those that the caller asked for, and those asked of it. */
  list(): AsyncIterable<EditRight> {
    return this.connection.list('/v1/edits');
  }

  async get(id: string): Promise<EditRight> {
    return this.connection.get(`/v1/edits/${checked(ShortId, id, 'The edit')}`);
  }

  ask(asset: string, options: NoteOptions = {}): Promise<EditRight> {
    const note = options.note?.trim() ?? null;
    return this.connection.write('edit.ask', { asset, note }, options);
  }

  grant(edit: string, options: WriteOptions = {}): Promise<EditRight> {
    return this.connection.write('edit.answer', { edit, grant: true }, options);
  }

  /** Also takes back a right that was granted. */
  decline(edit: string, options: WriteOptions = {}): Promise<EditRight> {
    return this.connection.write('edit.answer', { edit, grant: false }, options);
  }

  propose(edit: string, caption: string, options: NoteOptions = {}): Promise<EditRight> {
    const input = { edit, caption: caption.trim(), note: options.note?.trim() ?? null };
    return this.connection.write('edit.propose', input, options);
  }

  /**
   * `proposal` is the number of the open proposal. Any other is refused, here and in `reject`. With
   * `basedOn`, the asset's version that was read, it is also refused if the caption has changed since.
   */
  approve(
    edit: string,
    proposal: number,
    options: WriteOptions & { basedOn?: number } = {},
  ): Promise<EditRight> {
    const input = { edit, proposal, approve: true, basedOn: options.basedOn };
    return this.connection.write('edit.decide', input, options);
  }

  reject(edit: string, proposal: number, options: WriteOptions = {}): Promise<EditRight> {
    return this.connection.write('edit.decide', { edit, proposal, approve: false }, options);
  }
}
