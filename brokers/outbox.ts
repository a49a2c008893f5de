import { z } from 'zod';
import type { Role } from '../confidential/blind/charter';
import { parseHeader } from '../confidential/blind/header';
import { BLIND_LIMITS } from '../confidential/blind/limits';
import {
  PATHS,
  readRelayed,
  type Relayed,
  sealMessage,
  writeRelayed,
} from '../confidential/blind/messages';
import { RefusalError } from '../protocol/refusals';
import { SetupError } from '../protocol/setup-error';
import { pauseAfter } from '../client/backoff';
import { BrokerLink } from '../client/blind/broker-link';
import type { Transport } from '../client/confidential/remote';
import { errorCode, messageOf } from '../support/errors';
import { hashFile, lendChunks } from '../support/file-chunks';
import { retry, type RetryPolicy } from '../support/retry';
import { progressIn } from './database';
import type { Home } from './home';

const Taken = z.object({});
const OLDEST = 'SELECT sequence, file, message FROM outbox ORDER BY sequence LIMIT 1';
/** How many are waiting. Numbers have no gaps, so this is their count, and needs no scan. */
const SPAN = 'SELECT (SELECT max(sequence) FROM outbox) - (SELECT min(sequence) FROM outbox) + 1';
/** Caps the pause after failures at under 2 s, since publications wait behind it. */
const MOST_FAILURES_COUNTED = 4;
/** Time for the next broker to open its part after a restart. */
const LOADING_SECONDS = 60;
/** A broker must be able to start while the next one is away. */
const STATUS_TIMEOUT_MS = 3000;

/** The queue of messages for the next broker. It sends one at a time, until that is accepted. */
export class Outbox {
  fault: string | null = null;
  /** Set while the next broker refuses a message, which waiting does not mend. */
  private refusal: RefusalError | undefined;
  private readonly link: BrokerLink;
  private readonly stopping = new AbortController();
  private wake = (): void => undefined;
  private running: Promise<void> | undefined;

  constructor(
    private readonly home: Home,
    private readonly to: Role,
    private readonly log: (text: string) => void,
    transport?: Transport,
  ) {
    this.link = new BrokerLink(home.charter, to, transport);
  }

  waiting(): number {
    return this.home.database.row<[number | null]>(SPAN)?.[0] ?? 0;
  }

  /** Refuses what could not be passed on, so that no publisher takes it for delivered. */
  requireCapacity(): void {
    if (this.refusal) throw this.refusal;
    if (this.waiting() < BLIND_LIMITS.waiting) return;
    const detail = `It holds ${BLIND_LIMITS.waiting} messages that the ${this.to} has not taken.`;
    throw new RefusalError('unavailable', detail);
  }

  /** Inside a transaction, whose commit comes before the sender can run. */
  add(message: Relayed, file: string | null): void {
    const { database } = this.home;
    database.run(
      'INSERT INTO outbox VALUES (?, ?, ?)',
      message.sequence,
      file,
      writeRelayed(message),
    );
    this.wake();
  }

  /**
   * A folder restored from a backup would reuse message numbers, and those publications would be
   * lost.
   */
  async requireLatest(): Promise<void> {
    const { database, role } = this.home;
    const signal = AbortSignal.timeout(STATUS_TIMEOUT_MS);
    const next = await this.link.status({ signal }).catch(() => undefined);
    const { sequence } = progressIn(database);
    if (!next || next.sequence <= sequence) return;
    throw new SetupError(
      `The ${this.to} has had ${next.sequence} messages, and this ${role} knows of ${sequence}. Its folder has been put back to an earlier state. Run it on the latest.`,
    );
  }

  start(): void {
    this.running = this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    const sendOrWait = async (): Promise<void> => {
      const oldest = this.home.database.row<[number, string | null, Buffer]>(OLDEST);
      await (oldest ? this.send(...oldest) : new Promise<void>((wake) => (this.wake = wake)));
      if (this.fault !== null) this.log(`The ${this.to} takes messages again.`);
      [this.fault, this.refusal] = [null, undefined];
    };
    const forEver: RetryPolicy = (error, failures) => {
      const fault = messageOf(error);
      if (fault !== this.fault) this.log(`Trying again until it works: ${fault}`);
      this.fault = fault;
      if (error instanceof RefusalError) this.refusal = error;
      return pauseAfter(Math.min(failures, MOST_FAILURES_COUNTED));
    };
    while (!signal.aborted) await retry(sendOrWait, forEver, signal).catch(() => undefined);
  }

  private async send(sequence: number, file: string | null, content: Buffer): Promise<void> {
    const { database, files } = this.home;
    const path = file === null ? undefined : files.pathOf(file);
    try {
      await this.post(content, path);
    } catch (error) {
      const message = readRelayed(content);
      if (path === undefined || !(await isLost(path, message, error))) throw error;
      // One bad file must cost one publication, and not all that wait behind it.
      await this.post(writeRelayed({ ...message, isFileLost: true }));
      const { id, publisher } = parseHeader(message.header);
      this.log(
        `The file of ${id} by ${publisher.name} was lost on this disk. It must be published again.`,
      );
    }
    database.run('DELETE FROM outbox WHERE sequence = ?', sequence);
    if (file !== null) await files.remove(file);
  }

  private async post(content: Buffer, path?: string): Promise<void> {
    const { charter, role, identity } = this.home;
    const message = await sealMessage(charter, { from: role, to: this.to }, identity, content);
    const posted = { message, file: path === undefined ? undefined : lendChunks(path) };
    const waiting = { signal: this.stopping.signal, waitSeconds: LOADING_SECONDS };
    await this.link.post(PATHS.stream, posted, Taken, waiting);
  }
}

/** Whether the file is why sending it failed. */
async function isLost(path: string, { header }: Relayed, failure: unknown): Promise<boolean> {
  if (errorCode(failure) === 'ENOENT') return true;
  const isRefused = failure instanceof RefusalError && failure.code === 'invalid_input';
  return isRefused && (await hashFile(path)) !== parseHeader(header).body.sha256;
}
