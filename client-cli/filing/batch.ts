import { setMaxListeners } from 'node:events';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import pLimit, { type Limit } from 'p-limit';
import { type Listing, type Published, RefusalError, UnreachableError } from '../../client';
import type { Staged } from '../../client/publish';
import { PendingRequest, stillUnknown } from '../shared/pending';
import type { Session } from '../shared/session';
import { oneLine } from '../terminal/safe-text';
import type { GrowingFiles } from './growing-files';
import type { Report } from './report';
import { isConnectionFailure, retrying } from './retry';
import { withSidecars } from './sidecars';

/** Files go on being sent while earlier ones wait for their block, up to this many. */
const AWAITING_LEDGER = 16;

export interface BatchLimits {
  parallel: number;
  retries: number;
}

export async function pendingFor(
  session: Session,
  file: string,
  listing: Listing,
): Promise<PendingRequest> {
  const { size, mtimeMs } = await stat(file);
  return new PendingRequest([session.owner, ['publish', resolve(file), size, mtimeMs, listing]]);
}

/** Publishes the files that it is given, several at once, and reports each. */
export class Batch {
  private readonly stopping = new AbortController();
  /** By path: a file that is added again waits until its earlier upload has ended. */
  private readonly running = new Map<string, Promise<void>>();
  /** By hash: a second copy of a file waits for the first, and then need not be sent. */
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly inFlight: Limit;
  private readonly sending: Limit;

  constructor(
    private readonly session: Session,
    private readonly listing: Listing,
    private readonly limits: BatchLimits,
    private readonly report: Report,
    /** Only a watch has one. */
    private readonly growing?: GrowingFiles,
  ) {
    this.inFlight = pLimit(limits.parallel + AWAITING_LEDGER);
    this.sending = pLimit(limits.parallel);
    setMaxListeners(0, this.stopping.signal);
  }

  add(file: string): void {
    this.report.expect();
    const run: Promise<void> = Promise.resolve(this.running.get(file))
      .then(() => this.inFlight(() => this.file(file)))
      .then(() => {
        if (this.running.get(file) === run) this.running.delete(file);
      });
    this.running.set(file, run);
  }

  /** Files that are being sent are finished, and no others are begun. */
  stop(): void {
    this.stopping.abort();
  }

  async idle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }

  private async file(file: string): Promise<void> {
    let release = (): void => undefined;
    let taken = { sha256: '', bytes: 0 };
    const hold = async (sha256: string): Promise<void> => {
      taken = { sha256, bytes: (await stat(file)).size };
      while (this.underWay.has(sha256)) await this.underWay.get(sha256);
      const held = new Promise<void>((done) => {
        release = () => done(void this.underWay.delete(sha256));
      });
      this.underWay.set(sha256, held);
    };
    try {
      if (await this.correctIfGrown(file)) return;
      const result = await this.publish(file, hold);
      if (result?.created) await this.growing?.remember(file, result.asset, taken);
      if (result) this.report.filed(file, result);
      else this.report.notSent(file);
    } catch (error) {
      this.report.failed(file, error);
      if (isConnectionFailure(error)) await this.stopIfUnreachable();
    } finally {
      release();
    }
  }

  /** If only the start of this file was published earlier, makes the whole its next version. */
  private async correctIfGrown(file: string): Promise<boolean> {
    const { growing } = this;
    if (!growing || this.stopping.signal.aborted) return false;
    const part = await this.retrying(file, () => growing.partOf(file));
    if (!part) return false;
    const whole = await this.sending(() =>
      this.retrying(file, () => growing.complete(part, file, this.listing.gps)),
    );
    if (whole) this.report.completed(file, whole);
    else this.report.warn(file, `${part.id} had only the start of this file, and is withdrawn.`);
    return whole !== undefined;
  }

  private async publish(
    file: string,
    hold: (sha256: string) => Promise<void>,
  ): Promise<Published | undefined> {
    if (this.stopping.signal.aborted) return undefined;
    const { filing } = this.session.client;
    const pending = await pendingFor(this.session, file, this.listing);
    const sent = await this.sending(async () => {
      if (this.stopping.signal.aborted) return undefined;
      const sha256 = await filing.hash(file);
      await hold(sha256);
      return this.retrying(file, () => this.sendUnlessPublished(file, sha256));
    }).catch(async (error: unknown) => {
      const earlier = await pending.unanswered();
      throw earlier && error instanceof UnreachableError ? stillUnknown(error, earlier.id) : error;
    });
    if (!sent) return undefined;
    if ('asset' in sent) {
      // The asset exists, so an earlier run's pending request can be forgotten.
      if (await pending.unanswered()) await pending.send(null, () => Promise.resolve());
      return sent;
    }
    try {
      return await this.retrying(file, () =>
        pending.send(null, (request) => filing.submit(sent, request)),
      );
    } catch (error) {
      // If it was published after all, the next run skips it, so give its warnings now.
      if (isConnectionFailure(error))
        for (const warning of sent.warnings) this.report.warn(file, warning);
      throw error;
    }
  }

  private sendUnlessPublished(file: string, sha256: string): Promise<Staged | Published> {
    const { filing, name } = this.session.client;
    return filing.prepare(file, { gps: this.listing.gps, sha256 }, async (prepared) => {
      const stage = (listing: Listing): Promise<Staged> => {
        const { fileName = basename(file) } = listing;
        return filing.stage(prepared.path, { ...listing, fileName, gps: 'keep' }, prepared.sha256);
      };
      const asset = prepared.published;
      if (asset?.photographer === name) {
        const { lost, ...own } = asset;
        if (lost) await stage({ ...this.listing, kind: own.kind, cover: undefined });
        const warnings = lost ? ['The market had lost this original, and now has it again.'] : [];
        return { created: false, asset: own, warnings };
      }
      if (asset) {
        const detail = `Another photographer has published these very bytes, as ${asset.id}. If you are its owner, report that asset to the admins.`;
        throw new RefusalError('already_published', detail, { asset: asset.id });
      }
      const { listing, warnings } = await withSidecars(file, this.listing);
      const staged = await stage(listing);
      return { ...staged, warnings: [...warnings, ...staged.warnings, ...prepared.warnings] };
    });
  }

  private retrying<T>(file: string, step: () => Promise<T>): Promise<T> {
    const onRetry = (pauseMs: number): void =>
      this.report.say(
        `${oneLine(file)}: did not get through. Trying again in ${pauseMs / 1000} s.`,
      );
    return retrying({ retries: this.limits.retries, signal: this.stopping.signal, onRetry }, step);
  }

  /** With no gateway left, hundreds of files would each wait out their retries in vain. */
  private async stopIfUnreachable(): Promise<void> {
    if (this.stopping.signal.aborted || this.limits.retries === Infinity) return;
    await this.session.client.health().catch(() => this.stop());
  }
}
