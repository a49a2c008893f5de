import pLimit from 'p-limit';
import { type Asset, type AssetChange, type Client, RefusalError } from '../../client';
import { FIRST_ADMIN } from '../../protocol/account';
import { EventName } from '../../protocol/feed';
import { plural, quoted } from '../../protocol/text';
import { headline } from '../browsing/view';
import { idArgument, optional } from '../shared/arguments';
import { CommandError, UsageError } from '../shared/exit';
import { reportFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Line, note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';

export interface ManyOptions extends GlobalOptions {
  inEvent?: string;
  yes?: boolean;
}

/** One command's work on many assets. */
export interface Job {
  verb: string;
  /** The same in the past tense. */
  done: string;
  /** `undefined` for an asset that needs nothing, which is what makes a second run safe. */
  changeOf(asset: Asset): AssetChange | undefined;
  /** What it makes of an event's name. */
  renamed?(event: string): string;
  /** What to know about an asset, whether or not it changes. */
  caution?(asset: Asset): string | undefined;
  details?(asset: Asset, change: AssetChange): Line[];
  /** What to know about all of them, just before the question. */
  warning?(client: Client, assets: Asset[]): Promise<Line[]>;
}

export const reads = pLimit(8);

/** The id, if the command is about exactly one asset. */
export function onlyId(options: ManyOptions, given: string[]): string | undefined {
  const isInEvent = options.inEvent !== undefined;
  if (isInEvent === given.length > 0) {
    throw new UsageError('Give either the ids of assets or --in-event NAME.');
  }
  return given.length === 1 ? idArgument(given[0] ?? '') : undefined;
}

async function inEvent(client: Client, event: string, job: Job): Promise<Asset[]> {
  const isAdmin = client.name === FIRST_ADMIN;
  const own = isAdmin ? {} : ({ photographer: client.name, killed: 'include' } as const);
  const assets: Asset[] = [];
  for await (const asset of client.search({ event, ...own })) assets.push(asset);
  if (assets.length > 0) return assets.reverse();
  // An earlier run has renamed the event, and so left nothing to do.
  const renamed = job.renamed?.(event) ?? event;
  for await (const { event: found } of client.search({ event: renamed, ...own }))
    if (found) return [];
  const whose = isAdmin ? 'on offer' : 'of yours';
  throw new CommandError('not_found', `No asset ${whose} has the event ${quoted(event)}.`);
}

async function named(client: Client, ids: string[]): Promise<Asset[]> {
  const assets = await Promise.all(ids.map((id) => reads(() => client.asset(id))));
  const other = assets.find(({ photographer }) => photographer !== client.name);
  if (!other || client.name === FIRST_ADMIN) return assets;
  throw new RefusalError('not_owner', `${other.id} is by ${other.photographer}. Nothing was done.`);
}

/** Shows what the job will do, asks, and does it. An asset that is refused stops no other. */
export async function changeMany(options: ManyOptions, given: string[], job: Job): Promise<void> {
  const event = optional(EventName, options.inEvent, '--in-event');
  const ids = [...new Set(given.map(idArgument))];
  const { client } = await openSession(options);
  const assets = await (event === undefined ? named(client, ids) : inEvent(client, event, job));
  const plan = assets.flatMap((asset) => {
    const change = asset.status === 'killed' ? undefined : job.changeOf(asset);
    return change ? [{ asset, change }] : [];
  });
  for (const asset of options.json ? [] : assets) {
    const caution = job.caution?.(asset);
    if (caution) note({ text: `${asset.id}  ${caution}`, style: 'caution' });
  }
  const untouched = assets.length - plan.length;
  const rest = untouched > 0 ? `, ${untouched} left as before` : '';
  if (plan.length === 0) {
    if (!options.json)
      note(`Nothing to ${job.verb.toLowerCase()} in ${plural(untouched, 'asset')}.`);
    return;
  }

  if (wantsExplanation(options)) {
    for (const { asset, change } of plan) {
      note(
        { text: `${asset.id}  ${headline(asset)}`, style: 'strong' },
        ...(job.details?.(asset, change) ?? []),
      );
    }
    note(
      '',
      ...((await job.warning?.(
        client,
        plan.map(({ asset }) => asset),
      )) ?? []),
    );
  }
  await requireConsent(
    options,
    `${job.verb} ${plural(plan.length, 'asset')}?`,
    `Nothing was ${job.done}.`,
  );

  let refused = 0;
  for await (const result of client.changeMany(plan.map(({ change }) => change))) {
    if ('asset' in result) printResult(options, result.asset, `${result.id}  ${job.done}`);
    else {
      refused++;
      process.exitCode = reportFailure(result.refusal, options, result.id);
    }
  }
  const failed = refused > 0 ? `, ${refused} refused` : '';
  if (!options.json) note(`${plural(plan.length - refused, 'asset')} ${job.done}${failed}${rest}.`);
}
