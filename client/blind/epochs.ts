/** How an authority starts an epoch. The plan is stored first, so a repeat sends the very same. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { planEpoch, type EpochMembers } from '../../confidential/blind/epoch';
import { BLIND_LIMITS } from '../../confidential/blind/limits';
import { type Order, PATHS, sealMessage } from '../../confidential/blind/messages';
import { Fields, type Format, framed, magicOf, readJson } from '../../confidential/bytes';
import { sha256Hex } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { Count, Instant, Sha256, Version } from '../../protocol/scalars';
import { fingerprintOf, SealingKeys } from '../../protocol/sealed';
import { SetupError } from '../../protocol/setup-error';
import { unlessMissing } from '../../support/errors';
import type { Transport } from '../confidential/remote';
import { createFile, readRecord, removeRecord, replaceRecord } from '../records';
import type { Authority } from './authority';
import { BrokerLink } from './broker-link';

const PLAN_FORMAT: Format = { letters: 'HPBE', version: 1 };
/** Time for a broker to open and index the largest part. */
const LOADING_SECONDS = 120;

const Summary = z.object({
  epoch: Version,
  plannedAt: Instant,
  /** Of its topics and members, to tell whether anything has changed since. */
  digest: Sha256,
  publishers: Count,
  mailboxes: z.array(SealingKeys),
});
export type EpochSummary = z.infer<typeof Summary>;

interface Plan {
  summary: EpochSummary;
  parts: Record<Role, Buffer>;
}

const digestOf = (members: EpochMembers): string => sha256Hex(JSON.stringify(members));

/** A stored plan is resent until it is accepted, so one that is too large must not be stored. */
function requireFit(role: Role, part: Buffer): void {
  if (part.length <= BLIND_LIMITS.partBytes) return;
  const remedy = role === 'matcher' ? 'Expel some publishers' : 'Revoke some mailboxes';
  const detail = `The ${role}'s part of this epoch would be over the limit of ${BLIND_LIMITS.partBytes / MIB} MiB. ${remedy}.`;
  throw new RefusalError('limit_reached', detail);
}

/** The caller keeps any other process from starting one meanwhile. */
export class Epochs {
  private readonly planPath: string;
  private readonly latestPath: string;

  constructor(
    private readonly authority: Authority,
    private readonly transport?: Transport,
  ) {
    this.planPath = join(authority.folder, 'next-epoch');
    this.latestPath = join(authority.folder, 'epoch.json');
  }

  latest(): Promise<EpochSummary | undefined> {
    return readRecord(this.latestPath, Summary);
  }

  async hasChanges(): Promise<boolean> {
    return (await this.latest())?.digest !== digestOf(await this.authority.register.members());
  }

  link(role: Role): BrokerLink {
    return new BrokerLink(this.authority.charter, role, this.transport);
  }

  /**
   * Finishes one that was begun. Gives each epoch that it starts. A folder that has come back from a
   * backup would let in all who were revoked since, so it needs `restored`.
   */
  async *start({ ifChanged = false, restored = false } = {}): AsyncGenerator<EpochSummary, void> {
    const statuses = await Promise.all(ROLES.map((role) => this.link(role).status()));
    const begun = await this.readPlan();
    // The brokers are ahead of it only if this folder came back from a backup.
    const isCurrent = begun && statuses.every(({ held }) => held <= begun.summary.epoch);
    const isResumed = isCurrent && (await this.resume(begun));
    if (isResumed) yield begun.summary;
    else if (begun) await removeRecord(this.planPath);

    const latest = (await this.latest())?.epoch ?? 0;
    const highest = Math.max(latest, ...statuses.map(({ held }) => held));
    if (highest > latest && !restored) {
      throw new SetupError(
        `The brokers have epoch ${highest} and this folder knows only ${latest}, so it has come back from a backup, without what was decided since. Revoke, expel, approve and enrol again, and then add --restored.`,
      );
    }
    if ((isResumed || ifChanged) && highest === latest && !(await this.hasChanges())) return;
    yield await this.carryOut(await this.makePlan(highest + 1));
  }

  /** False if a broker holds another plan under its number, which also comes of a backup. */
  private async resume(plan: Plan): Promise<boolean> {
    try {
      await this.carryOut(plan);
      return true;
    } catch (error) {
      if (error instanceof RefusalError && error.code === 'version_changed') return false;
      throw error;
    }
  }

  private async makePlan(epoch: number): Promise<Plan> {
    const { identity, charter, register } = this.authority;
    const members = await register.members();
    const mailboxes = members.subscriptions.map(({ keys }) => keys);
    const staying = new Set(mailboxes.map(fingerprintOf));
    const earlier = (await this.latest())?.mailboxes ?? [];
    const leavers = earlier.filter((keys) => !staying.has(fingerprintOf(keys)));
    const summary = {
      ...{ epoch, plannedAt: new Date().toISOString(), digest: digestOf(members) },
      ...{ publishers: members.publishers.length, mailboxes },
    };
    const parts = await planEpoch(identity, charter, epoch, members, leavers);
    for (const role of ROLES) requireFit(role, parts[role]);
    const content = framed(JSON.stringify(summary), ...ROLES.map((role) => parts[role]));
    if (await createFile(this.planPath, Buffer.concat([magicOf(PLAN_FORMAT), content]))) {
      return { summary, parts };
    }
    throw new Error('Another process is starting an epoch');
  }

  private async readPlan(): Promise<Plan | undefined> {
    const bytes = await unlessMissing(readFile(this.planPath));
    if (!bytes) return undefined;
    const fields = new Fields(bytes, this.planPath).magic(PLAN_FORMAT);
    const summary = readJson(Summary, fields.framed(), this.planPath);
    const [matcher, unshuffler, evaluator] = [fields.framed(), fields.framed(), fields.framed()];
    return { summary, parts: { matcher, unshuffler, evaluator } };
  }

  private async carryOut({ summary, parts }: Plan): Promise<EpochSummary> {
    const { epoch } = summary;
    for (const role of ROLES) {
      const part = { sha256: sha256Hex(parts[role]), bytes: parts[role].length };
      await this.order(role, { type: 'hold', epoch, part }, [parts[role]]);
    }
    await this.order('matcher', { type: 'start', epoch });
    await replaceRecord(this.latestPath, summary);
    await removeRecord(this.planPath);
    return summary;
  }

  private async order(to: Role, order: Order, file?: Buffer[]): Promise<void> {
    const { identity, charter } = this.authority;
    const content = Buffer.from(JSON.stringify(order));
    const message = await sealMessage(charter, { from: 'authority', to }, identity, content);
    const waiting = { waitSeconds: LOADING_SECONDS };
    await this.link(to).post(PATHS.orders, { message, file }, z.object({}), waiting);
  }
}
