import { ConfidentialError, type SealedEvent } from '../../client';
import { untilStopped } from '../feeds/following';
import { Limit, optional } from '../shared/arguments';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { printTable } from '../terminal/layout';
import { type Line, note, printEach, printResult } from '../terminal/output';
import { openSealed } from './open-sealed';
import { eventLines, feedColumns, statusLines } from './view';

interface ReadOptions extends GlobalOptions {
  output: string;
  follow?: boolean;
  limit?: string;
  source?: string;
  skipLost?: boolean;
  restart?: boolean;
}

const ELSEWHERE =
  'Nothing of it was saved. Try another source, or add --skip-lost to do without it.';
const ADVICE: Partial<Record<ConfidentialError['code'], string>> = {
  gap: ELSEWHERE,
  missing: ELSEWHERE,
  damaged: ELSEWHERE,
  out_of_order: 'Try another source.',
  forked: 'To read the history that this source has, add --restart.',
};

export async function feeds(options: GlobalOptions & { publisher?: string }): Promise<void> {
  const { sealed } = await openSealed(options);
  const count = await printTable(options, sealed.feeds(options), feedColumns);
  if (count === 0 && !options.json) note('There are no sealed feeds.');
}

export async function join(
  options: GlobalOptions & { filter?: string; from?: string; to?: string; note?: string },
  feed: string,
): Promise<void> {
  const { filter, from, to } = options;
  const { sealed } = await openSealed(options);
  const membership = await sealed.join(feed, { filter, from, to, note: options.note });
  const asked = await membership.status();
  printResult(options, asked, ...statusLines(asked));
  if (!options.json)
    note(`Once it is granted: hyperpubsub sealed read ${membership.title} --follow`);
}

export async function status(options: GlobalOptions, feed: string): Promise<void> {
  const membership = await (await openSealed(options)).sealed.membership(feed);
  const standing = await membership.status();
  printResult(options, standing, ...statusLines(standing));
}

export async function read(options: ReadOptions, feed: string): Promise<void> {
  const { output, source, skipLost, restart, follow, json } = options;
  const limit = optional(Limit, options.limit, '--limit');
  const membership = await (await openSealed(options)).sealed.membership(feed);
  const following = untilStopped(options);
  if (follow && !json)
    note({ text: `Following ${membership.title}. Ctrl-C stops.`, style: 'faint' });
  const events = membership.read(output, { ...following, limit, source, skipLost, restart });
  const view = (event: SealedEvent): Line[] => eventLines(membership.title, event);
  const count = await printEach(options, events, view).catch((error: unknown) => {
    const advice = error instanceof ConfidentialError ? ADVICE[error.code] : undefined;
    if (!(error instanceof ConfidentialError) || advice === undefined) throw error;
    if (skipLost && advice === ELSEWHERE) throw error;
    throw new CommandError(error.code, `${error.message} ${advice}`);
  });

  if (following.signal?.aborted) {
    if (!follow) process.exitCode = EXIT.interrupted;
  } else if (count === 0 && !json) {
    note(`Nothing new in ${membership.title}.`);
    const standing = source === undefined ? await membership.status() : undefined;
    if (standing && !standing.credential) note(...statusLines(standing));
  }
}
