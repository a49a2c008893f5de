/** Whom an authority has admitted. Each has a file of its own, so commands need no lock. */
import { join } from 'node:path';
import { z } from 'zod';
import type { EpochMembers } from '../../confidential/blind/epoch';
import { AccountName, Count, Instant } from '../../protocol/scalars';
import { SealingKeys } from '../../protocol/sealed';
import { Topic } from '../../protocol/topic';
import { sha256Hex } from '../../protocol/hashing';
import { createRecord, namesIn, readRecord, removeRecord, replaceRecord } from '../records';

const Enrolment = z.object({ name: AccountName, keys: SealingKeys });
export type Enrolment = z.infer<typeof Enrolment>;

const Approval = z.object({
  keys: SealingKeys,
  owner: z.string(),
  filter: z.string(),
  leaves: Count,
  to: Instant.nullable(),
});
export type Approval = z.infer<typeof Approval>;

class RecordFolder<T extends object> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  get(key: string): Promise<T | undefined> {
    return readRecord(this.pathOf(key), this.schema);
  }

  /** In an order that changes only when they do. */
  async all(): Promise<T[]> {
    const all: T[] = [];
    for (const name of await namesIn(this.folder)) {
      const record = await readRecord(join(this.folder, name), this.schema);
      if (record) all.push(record);
    }
    return all;
  }

  create(key: string, record: T): Promise<boolean> {
    return createRecord(this.pathOf(key), record);
  }

  replace(key: string, record: T): Promise<void> {
    return replaceRecord(this.pathOf(key), record);
  }

  remove(key: string): Promise<void> {
    return removeRecord(this.pathOf(key));
  }

  /** Topics and names hold characters that not every file system keeps as they are. */
  private pathOf(key: string): string {
    return join(this.folder, `${sha256Hex(key)}.json`);
  }
}

export class Register {
  readonly topics: RecordFolder<{ name: string }>;
  /** By name. */
  readonly publishers: RecordFolder<Enrolment>;
  /** By mailbox. */
  readonly approvals: RecordFolder<Approval>;

  constructor(folder: string) {
    this.topics = new RecordFolder(join(folder, 'topics'), z.object({ name: Topic }));
    this.publishers = new RecordFolder(join(folder, 'publishers'), Enrolment);
    this.approvals = new RecordFolder(join(folder, 'mailboxes'), Approval);
  }

  async topicNames(): Promise<string[]> {
    return (await this.topics.all()).map(({ name }) => name).sort();
  }

  /** What an epoch that started now would hold. */
  async members(): Promise<EpochMembers> {
    const subscriptions = (await this.approvals.all())
      .filter((approval) => !hasExpired(approval))
      .map(({ keys, filter, to }) => ({ keys, filter, to }));
    return {
      topics: await this.topicNames(),
      publishers: await this.publishers.all(),
      subscriptions,
    };
  }
}

export function hasExpired({ to }: Pick<Approval, 'to'>): boolean {
  return to !== null && Date.parse(to) <= Date.now();
}
