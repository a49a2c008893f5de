import { join, resolve } from 'node:path';
import type { Client } from '../../client';
import { isOutage, pauseAfter } from '../../client/backoff';
import { shortId } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { lockFolder } from '../../support/folder-lock';
import { doubling, pause, retry } from '../../support/retry';
import { headline } from '../browsing/view';
import { type DeliveryOptions, programFrom } from '../feeds/delivery-plan';
import { type Program, runProgram } from '../feeds/exec';
import { connectionNotes } from '../feeds/following';
import { EXIT, UsageError } from '../shared/exit';
import { reportFailure } from '../shared/failure';
import { homePath } from '../shared/home';
import { openSession } from '../shared/session';
import { stopSignal } from '../shared/stop-signal';
import { type Line, note, printResult } from '../terminal/output';
import { safeJson } from '../terminal/safe-text';
import { claimFolder, realFolder } from './folder';
import { type Change, Journal, URGENT } from './journal';
import { Mirror } from './mirror';

const POLL_MS = 1000;
/** After this long on a backlog it looks for news again, so that a kill does not wait behind it. */
const ROUND_MS = 5000;
const LONGEST_RETRY_MS = 60_000;
/** Or a program that hangs would hold back every kill. */
const PROGRAM_MS = 60_000;
const CLOCK_MS = 10 * 60_000;

export async function sync(options: DeliveryOptions, given: string): Promise<void> {
  if (given.trim() === '') throw new UsageError('FOLDER must not be empty.');
  const program = await programFrom(options);
  if (program) program.timeoutMs ??= PROGRAM_MS;
  const { client } = await openSession(options);
  const stopping = new AbortController();
  void stopSignal().then(() => {
    if (!options.follow) process.exitCode ||= EXIT.interrupted;
    stopping.abort();
  });
  const { signal } = stopping;
  const { onOutage } = connectionNotes(options);
  const patiently = <T>(step: () => Promise<T>): Promise<T> =>
    retry(
      step,
      (error, failures) => {
        if (!options.follow || !isOutage(error)) return undefined;
        const retryInMs = pauseAfter(failures, error);
        onOutage?.({ error, retryInMs });
        return retryInMs;
      },
      signal,
    );

  try {
    const { network } = await patiently(() => client.health());
    const folder = await realFolder(resolve(given));
    const home = homePath('sync', shortId('sync', network, client.name, folder));
    const vetFolder = await claimFolder(folder, home);
    const unlock = lockFolder(join(home, 'lock'), `Another sync is running for ${folder}.`);
    const journal = new Journal(home);
    try {
      const mirror = new Mirror(
        client,
        journal,
        { folder, scratch: join(home, 'downloads') },
        signal,
      );
      const run = new Run(client, journal, mirror, { ...options, program, signal, vetFolder });
      if (options.follow && !options.json) note(`Keeping ${folder} up to date. Ctrl-C stops.`);
      while (!signal.aborted) {
        const hasMore = await patiently(() => run.round());
        if (!hasMore && !(options.follow && (await pause(POLL_MS, signal)))) break;
      }
      if (!options.json && !options.follow && !process.exitCode) note(`${folder} is up to date.`);
    } finally {
      journal.close();
      unlock();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

interface RunOptions extends DeliveryOptions {
  program: Program | undefined;
  signal: AbortSignal;
  vetFolder: () => Promise<void>;
}

class Run {
  /** Assets that have failed in this run. Each waits for its turn, and holds up no other. */
  private readonly failed = new Map<string, { count: number; due: number; retryAtMs: number }>();
  private clock = { aheadMs: 0, readAtMs: -Infinity };

  constructor(
    private readonly client: Client,
    private readonly journal: Journal,
    private readonly mirror: Mirror,
    private readonly options: RunOptions,
  ) {}

  /** Says whether more is due at once. */
  async round(): Promise<boolean> {
    await this.readNews();
    const nowMs = await this.marketTime();
    const endsAtMs = performance.now() + ROUND_MS;
    for (const { id, due } of this.journal.dueBy(nowMs)) {
      const failure = this.failed.get(id);
      const isNewKill = due === URGENT && failure?.due !== URGENT;
      if (failure && failure.retryAtMs > performance.now() && !isNewKill) continue;
      if (this.options.signal.aborted || performance.now() > endsAtMs) return true;
      await this.attempt(id, due, nowMs);
    }
    return false;
  }

  /** Licences expire by the gateway's clock, which ours may not match. */
  private async marketTime(): Promise<number> {
    if (Math.abs(Date.now() - this.clock.readAtMs) > CLOCK_MS) {
      const { time } = await this.client.health();
      this.clock = { aheadMs: Date.parse(time) - Date.now(), readAtMs: Date.now() };
    }
    return Date.now() + this.clock.aheadMs;
  }

  private async readNews(): Promise<void> {
    const { client, journal } = this;
    const limit = LIMITS.pageItems;
    for (let more = true; more;) {
      const page = await client.licencePage({ after: journal.place.licences, limit });
      journal.addReceipts(page.items, page.cursor);
      ({ more } = page);
    }
    for (let more = true; more;) {
      const page = await client.noticePage({ after: journal.place.notices, limit });
      journal.addNotices(page.items, page.cursor);
      ({ more } = page);
    }
  }

  private async attempt(id: string, due: number, nowMs: number): Promise<void> {
    const { journal, options } = this;
    const picture = journal.get(id);
    if (!picture) return;
    try {
      await options.vetFolder();
      const expiryMs = await this.mirror.update(picture);
      if (picture.untold) {
        await this.tell(picture.untold);
        journal.save({ ...picture, untold: undefined });
      }
      journal.rest(id, expiryMs && Math.max(expiryMs, nowMs + POLL_MS));
      this.failed.delete(id);
    } catch (error) {
      if (options.signal.aborted || (isOutage(error) && !(await this.isReachable()))) throw error;
      const count = (this.failed.get(id)?.count ?? 0) + 1;
      const pauseMs = options.follow ? doubling(count - 1, POLL_MS, LONGEST_RETRY_MS) : Infinity;
      this.failed.set(id, { count, due, retryAtMs: performance.now() + pauseMs });
      const status = reportFailure(error, options, id);
      if (!options.follow) process.exitCode = Math.max(Number(process.exitCode ?? 0), status);
    }
  }

  /** A store that is down fails each download, and must not keep a kill from being done. */
  private isReachable(): Promise<boolean> {
    return this.client.health().then(Boolean, () => false);
  }

  private async tell(change: Change): Promise<void> {
    const { program, signal } = this.options;
    if (program) return runProgram(program, `${safeJson(change)}\n`, {}, signal);
    const { type, asset, path, files, warning } = change;
    const where = path ?? files.at(-1) ?? headline(asset);
    const lines: Line[] = [
      type === 'killed'
        ? { text: `${asset.id}  KILLED, DO NOT USE  ${where}`, style: 'alarm' }
        : `${asset.id}  ${type}  ${where}`,
    ];
    if (warning) lines.push({ text: warning, style: 'caution' });
    printResult(this.options, change, ...lines);
  }
}
