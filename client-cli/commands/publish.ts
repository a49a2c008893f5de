import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { AssetTopics } from '../../protocol/asset';
import { PublishFields } from '../../protocol/http/inputs';
import { unwrap } from '../../protocol/refusals';
import { checkTopics, topicList } from '../../protocol/topic';
import { argument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { CommandError, EXIT, UsageError } from '../exit';
import { reportFailure } from '../failure';
import { isFolder, listFolder } from '../folders';
import { PendingRequest, stillUnknown } from '../home/pending';
import { type Listing, type Published, RefusalError, UnreachableError } from '../library';
import { openSession, type Session } from '../session';
import { note, printResult } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';

/** Enough to send one file while the gateway inspects others. */
const FILES_AT_ONCE = 3;

type Flag = Exclude<keyof PublishFields, 'topics' | 'keywords'>;
type PublishOptions = GlobalOptions &
  Partial<Record<Flag, string>> & { topic: string[]; keywords?: string[] };

export async function publish(options: PublishOptions, paths: string[]): Promise<void> {
  const listing = listingFrom(options);
  const files = await filesIn(paths);
  if (listing.fileName !== undefined && files.length > 1) {
    throw new UsageError('--file-name names one file, and several were given.');
  }
  const session = await openSession(options);
  await checkBeforeUploading(session, files, listing);

  const tally = { published: 0, 'already published': 0, failed: 0 };
  let worst: number = EXIT.done;
  const inTurn = pLimit(FILES_AT_ONCE);
  const publishOne = async (file: string): Promise<void> => {
    try {
      const pending = await pendingFor(session, file, listing);
      const result = await pending.send(null, (request) =>
        session.client.publish(file, listing, request),
      );
      tally[result.created ? 'published' : 'already published']++;
      report(options, file, result);
    } catch (error) {
      tally.failed++;
      worst = Math.max(worst, reportFailure(error, options, file));
    }
  };
  await Promise.all(files.map((file) => inTurn(publishOne, file)));

  if (files.length > 1 && !options.json) {
    const counts = Object.entries(tally).filter(([, count]) => count > 0);
    note(`${files.length} files: ${counts.map(([what, count]) => `${count} ${what}`).join(', ')}.`);
  }
  if (worst !== EXIT.done) process.exitCode = worst;
}

function listingFrom(options: PublishOptions): Listing {
  const { topics, keywords, ...flags } = PublishFields.shape;
  const given = (Object.keys(flags) as Flag[]).map((field) => {
    const flag = `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    // A form's blank field means "none", but here it is most likely a variable that was not set.
    if (options[field]?.trim() === '') throw new UsageError(`${flag} must not be empty.`);
    return [field, argument<unknown>(flags[field], options[field], flag)];
  });
  const listing: Listing = {
    ...(Object.fromEntries(given) as Partial<Listing>),
    topics: argument(AssetTopics, topicList(options.topic), '--topic'),
    keywords: argument(keywords, options.keywords?.join(','), '--keywords'),
  };
  if ((listing.editorial ?? listing.commercial ?? listing.exclusive) === undefined) {
    throw new UsageError('Give at least one price: --editorial, --commercial or --exclusive.');
  }
  return listing;
}

async function filesIn(paths: string[]): Promise<string[]> {
  const byFullPath = new Map<string, string>();
  for (const path of paths) {
    const { files, folders } = (await isFolder(path))
      ? await listFolder(path)
      : { files: [path], folders: [] };
    for (const folder of folders) note(`Skipped the folder ${folder}. Name it to publish it too.`);
    for (const file of files) byFullPath.set(resolve(file), file);
  }
  if (byFullPath.size > 0) return [...byFullPath.values()];
  throw new CommandError('no_files', `There are no files in ${paths.join(', ')}.`);
}

async function pendingFor(
  session: Session,
  file: string,
  listing: Listing,
): Promise<PendingRequest> {
  const { size, mtimeMs } = await stat(file);
  return new PendingRequest([session.owner, ['publish', resolve(file), size, mtimeMs, listing]]);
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

function report(
  options: GlobalOptions,
  file: string,
  { created, asset, warnings }: Published,
): void {
  const name = oneLine(file);
  const line = created
    ? { text: `${asset.id}  published  ${name}`, style: 'good' as const }
    : `${asset.id}  already published, and left as it was  ${name}`;
  printResult(options, asset, line);
  for (const warning of warnings) note({ text: `${name}: ${warning}`, style: 'caution' });
}
