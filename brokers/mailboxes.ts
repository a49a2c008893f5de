import type { BrokerDatabase } from './database';

const APPEND = `
  INSERT INTO entries
  SELECT value, coalesce((SELECT max(position) FROM entries WHERE mailbox = value), 0) + 1, ?
  FROM json_each(?)`;
const ENTRY = `
  SELECT file, content FROM entries JOIN items ON id = item WHERE mailbox = ? AND position = ?`;

/** A letter has no file. */
export interface Item {
  file: string | null;
  content: Buffer;
}

/** Each mailbox is a log, numbered from 1. A publication is stored once, however many get it. */
export class Mailboxes {
  private readonly sleepers = new Map<string, Set<() => void>>();

  constructor(private readonly database: BrokerDatabase) {}

  /** Inside a transaction, whose commit comes before any reader can run. */
  append(mailboxes: string[], { file, content }: Item): void {
    const item = this.database.run('INSERT INTO items VALUES (NULL, ?, ?)', file, content);
    this.database.run(APPEND, item, JSON.stringify(mailboxes));
    for (const mailbox of mailboxes) for (const wake of this.sleepers.get(mailbox) ?? []) wake();
  }

  last(mailbox: string): number {
    const sql = 'SELECT max(position) FROM entries WHERE mailbox = ?';
    return this.database.row<[number | null]>(sql, mailbox)?.[0] ?? 0;
  }

  at(mailbox: string, position: number): Item | undefined {
    const row = this.database.row<[string | null, Buffer]>(ENTRY, mailbox, position);
    return row && { file: row[0], content: row[1] };
  }

  /** Until its next entry, the end of the time, or the signal. */
  async sleep(mailbox: string, ms: number, signal: AbortSignal): Promise<void> {
    const sleepers = this.sleepers.get(mailbox) ?? new Set();
    this.sleepers.set(mailbox, sleepers);
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        if (sleepers.delete(wake) && sleepers.size === 0) this.sleepers.delete(mailbox);
        resolve();
      };
      const timer = setTimeout(wake, signal.aborted ? 0 : ms);
      signal.addEventListener('abort', wake);
      sleepers.add(wake);
    });
  }
}
