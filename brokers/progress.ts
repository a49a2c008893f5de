import type { BrokerDatabase } from './database';

/** The last message that a broker has stored. The matcher numbers them from 1. */
export interface Progress {
  epoch: number;
  sequence: number;
  /** Tells a repeat of that message from another under its number. */
  digest: string;
}

export function progressIn(database: BrokerDatabase): Progress {
  const [epoch = 0, sequence = 0, digest = ''] =
    database.row<[number, number, string]>('SELECT epoch, sequence, digest FROM progress') ?? [];
  return { epoch, sequence, digest };
}

export function advance(database: BrokerDatabase, { epoch, sequence, digest }: Progress): void {
  database.run('UPDATE progress SET epoch = ?, sequence = ?, digest = ?', epoch, sequence, digest);
}
