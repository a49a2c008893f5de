import { basename } from 'node:path';
import { type Listing, RefusalError, UnreachableError } from '../../client';
import { unwrap } from '../../protocol/refusals';
import { typed, wholeNumber } from '../../protocol/scalars';
import { checkTopics } from '../../protocol/topic';
import { optional } from '../shared/arguments';
import { EXIT, UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { isFolder, misnamedError } from '../shared/folders';
import { stillUnknown } from '../shared/pending';
import { savedDefaults } from '../shared/profiles';
import { openSession, type Session } from '../shared/session';
import { stopSignal } from '../shared/stop-signal';
import { Batch, pendingFor } from './batch';
import { GrowingFiles } from './growing-files';
import { completeListing, filesIn, givenListing, isCover, type ListingFlags } from './listing';
import { Report } from './report';
import { describes } from './sidecars';

/** Enough to keep two of a gateway's cores rendering while two more files arrive. */
const FILES_AT_ONCE = 4;
const RETRIES = 4;
const SETTLE_SECONDS = 2;

interface PublishOptions extends GlobalOptions, ListingFlags {
  watch?: boolean;
  settle?: string;
  parallel?: string;
  retries?: string;
}

export async function publish(options: PublishOptions, paths: string[]): Promise<void> {
  const { watch = false } = options;
  const given = givenListing(options);
  const parallel = optional(typed(wholeNumber(1, 32)), options.parallel, '--parallel');
  const retries = optional(typed(wholeNumber(0, 10_000)), options.retries, '--retries');
  const settle = optional(typed(wholeNumber(1, 3600, ' of seconds')), options.settle, '--settle');
  if (settle !== undefined && !watch) throw new UsageError('--settle needs --watch.');
  const session = await openSession(options);
  const listing = completeListing(given, await savedDefaults(session.profile));

  const report = new Report(options);
  const unreadable = new Map<string, unknown>();
  if (watch) await requireFolders(paths);
  const files = watch ? [] : await filesIn(paths, listing, unreadable);
  if (listing.fileName !== undefined && (watch || files.length > 1)) {
    throw new UsageError('--file-name names one file, and several were given.');
  }
  if (listing.cover !== undefined) await session.client.filing.hash(listing.cover);
  await checkBeforeUploading(session, files, listing);

  const limits = {
    parallel: parallel ?? FILES_AT_ONCE,
    retries: retries ?? (watch ? Infinity : RETRIES),
  };
  const batch = new Batch(
    session,
    listing,
    limits,
    report,
    watch ? new GrowingFiles(session) : undefined,
  );
  const stopping = new AbortController();
  void stopSignal().then(() => {
    report.say('Stopping once the files under way are done. Ctrl-C again stops at once.');
    batch.stop();
    stopping.abort();
  });

  for (const [folder, error] of unreadable) {
    report.expect();
    report.failed(folder, error);
  }
  for (const file of files) batch.add(file);
  if (watch) {
    const settleMs = (settle ?? SETTLE_SECONDS) * 1000;
    await publishAsWritten(paths, { batch, report, listing }, settleMs, stopping.signal);
  }
  await batch.idle();

  const worst = report.finish({ summarise: watch || files.length + unreadable.size > 1 });
  // A signal is how a watch is meant to end.
  process.exitCode = stopping.signal.aborted && !watch ? EXIT.interrupted : worst;
}

async function publishAsWritten(
  folders: string[],
  { batch, report, listing }: { batch: Batch; report: Report; listing: Listing },
  settleMs: number,
  signal: AbortSignal,
): Promise<void> {
  const { watchFolders } = await import('./watch.js');
  const taken = new Set<string>();
  await watchFolders(folders, {
    settleMs,
    signal,
    onReady: () => report.say(`Watching ${folders.join(', ')}. Ctrl-C stops.`),
    onWritten(file) {
      if (isCover(file, listing)) return;
      taken.add(file);
      batch.add(file);
    },
    onSidecar(sidecar, isRemoved) {
      const files = [...taken].filter((file) => describes(sidecar, file));
      const warning = `${basename(sidecar)} was written after this was published. Change its text with "hyperpubsub correct".`;
      for (const file of files) {
        if (report.isPublished(file) && !isRemoved) report.warn(file, warning);
      }
      return files.filter((file) => !report.isPublished(file));
    },
    onMisnamed(path) {
      report.expect();
      report.failed(path, misnamedError());
    },
    onError: (error) =>
      report.warn(folders.join(', '), `Some files may be missed. ${String(error)}`),
  });
}

async function requireFolders(paths: string[]): Promise<void> {
  for (const path of paths) {
    if (!(await isFolder(path)))
      throw new UsageError(`--watch takes folders, and ${path} is not one.`);
  }
}

/** What would fail every file is said once, before any of them is sent. */
async function checkBeforeUploading(
  session: Session,
  files: string[],
  listing: Listing,
): Promise<void> {
  try {
    const unknown = checkTopics(listing.topics, await session.client.topics());
    if (unknown) unwrap(unknown);
  } catch (error) {
    // A key that may only publish cannot list topics. The ledger checks them anyway.
    if (error instanceof RefusalError && error.code === 'scope_missing') return;
    if (!(error instanceof UnreachableError)) throw error;
    for (const file of files) {
      const pending = await pendingFor(session, file, listing).catch(() => undefined);
      const earlier = await pending?.unanswered();
      if (earlier) throw stillUnknown(error, earlier.id);
    }
    throw error;
  }
}
