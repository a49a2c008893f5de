import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Request } from 'express';
import type { Logger } from 'pino';
import { coalesce } from '../support/coalesce';
import { KIB } from '../protocol/limits';
import { FailureLog } from '../support/failure-log';
import type { Services } from './services';

const JOB = 'storing data';
const RETRY_MS = 1000;
/** More than the scraps of room that a failed write leaves behind. */
const PROBE_BYTES = 256 * KIB;
const PROBE_RECORD = 'health/probe';

const ignore = (): void => undefined;

type Watched = Pick<Services, 'spool' | 'committer' | 'catalogue' | 'store' | 'background'>;

/**
 * Knows whether the spool, the ledger, the search index and the store take writes. It tries again
 * by itself after one has failed, since a gateway that is not ready gets no traffic to find out by.
 */
export class DiskWatch {
  /** Rejects with the reason why the gateway cannot write. */
  readonly check = coalesce(() => this.tryWriting());
  private readonly failures: FailureLog;
  private hasFailed = false;

  constructor(
    private readonly services: Watched,
    log: Logger,
  ) {
    // A write past a limit on file size also raises this signal, which would end the process.
    process.off('SIGXFSZ', ignore).on('SIGXFSZ', ignore);
    this.failures = new FailureLog(log);
    services.background.repeat('watching the disk', RETRY_MS, async () => {
      if (this.isFailing) await this.check().catch(() => undefined);
    });
  }

  /** As last seen, so asking writes nothing. */
  get isFailing(): boolean {
    const { committer, catalogue } = this.services;
    return this.hasFailed || committer.lacksDisk || catalogue.lacksDisk || this.storeRefusesWrites;
  }

  noteFailure(error: unknown): void {
    this.hasFailed = true;
    this.failures.failed(JOB, error);
  }

  private get storeRefusesWrites(): boolean {
    const reachable = this.services.store.health().filter(({ status }) => status !== 'down');
    return reachable.length > 0 && reachable.every(({ status }) => status === 'read-only');
  }

  /** Each may be on a disk of its own, so each that has failed must show that it has recovered. */
  private async tryWriting(): Promise<void> {
    const { spool, committer, catalogue, store, background } = this.services;
    const probe = Buffer.alloc(PROBE_BYTES);
    try {
      await spool.withFolder((folder) => writeFile(join(folder, 'probe'), probe, { mode: 0o600 }));
      if (committer.lacksDisk) await committer.probeDisk();
      if (catalogue.lacksDisk) await catalogue.update();
      if (this.storeRefusesWrites) {
        await store.putRecord(PROBE_RECORD, probe);
        await store.deleteRecord(PROBE_RECORD);
      }
    } catch (error) {
      if (!background.signal.aborted) this.noteFailure(error);
      throw error;
    }
    this.hasFailed = false;
    this.failures.succeeded(JOB);
  }
}

export function diskWatchOf(req: Request): DiskWatch {
  return req.app.locals.diskWatch as DiskWatch;
}
