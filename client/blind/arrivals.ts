import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Header } from '../../confidential/blind/header';
import { Count } from '../../protocol/scalars';
import { createRecord, readRecord } from '../records';

const Arrival = z.object({ position: Count, publisher: z.string() });
type Arrival = z.infer<typeof Arrival>;

/** The ids that have come to a mailbox, so that none is taken twice. */
export class Arrivals {
  private readonly folder: string;

  constructor(mailboxFolder: string) {
    this.folder = join(mailboxFolder, 'arrivals');
  }

  /** Where its id first came, and from whose key. That is this entry, unless the id is a repeat. */
  async first({ id, publisher }: Header, position: number): Promise<Arrival> {
    const [path, arrival] = [
      join(this.folder, `${id}.json`),
      { position, publisher: publisher.keys.sign },
    ];
    return (await createRecord(path, arrival))
      ? arrival
      : ((await readRecord(path, Arrival)) ?? arrival);
  }

  forget(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
