import type { Asset, Client } from '../../client';
import { type SearchFilter } from '../../client/options';
import { DETAIL_FIELDS, type DetailField } from '../../protocol/filter';
import { AssetsQuery } from '../../protocol/http/inputs';
import { Price, typed, Version } from '../../protocol/scalars';
import { argument, idArgument, Limit, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Line, note, print, printEach, printResult } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { safeJson } from '../terminal/safe-text';
import { alerts, assetDetails, assetSummary, versionSummary } from './view';

interface SearchOptions extends GlobalOptions, Partial<Record<DetailField, string>> {
  topic?: string[];
  photographer?: string;
  limit?: string;
  from?: string;
  to?: string;
  takenFrom?: string;
  takenTo?: string;
  maxPrice?: string;
}

export async function search(options: SearchOptions, words: string[]): Promise<void> {
  const { shape } = AssetsQuery;
  const limit = argument(Limit, options.limit, '--limit');
  const details = DETAIL_FIELDS.map((field) => [
    field,
    argument(shape[field], options[field], `--${field}`),
  ]);
  const filter = {
    ...(Object.fromEntries(details) as SearchFilter),
    q: argument(shape.q, words.join(' ') || undefined, 'WORDS'),
    topics: options.topic,
    photographer: argument(shape.photographer, options.photographer, '--photographer'),
    from: argument(shape.from, options.from, '--from'),
    to: argument(shape.to, options.to, '--to'),
    takenFrom: argument(shape.takenFrom, options.takenFrom, '--taken-from'),
    takenTo: argument(shape.takenTo, options.takenTo, '--taken-to'),
    maxPrice: optional(typed(Price), options.maxPrice, '--max-price'),
  };
  const { client } = await openSession(options);
  const { coin } = options.json ? { coin: undefined } : await client.settings();
  let count = 0;
  for await (const { asset, photographer } of client.searchWithProfiles(filter)) {
    if (count++ === limit) {
      const warning = `These are the newest ${limit}, and more match. --limit shows more.`;
      note(options.json ? safeJson({ warning }) : warning);
      break;
    }
    const profile = photographer?.profile;
    const result = profile ? { ...asset, photographerProfile: profile } : asset;
    printResult(options, result, ...assetSummary(asset, '', photographer, coin));
    if (!stdoutIsOpen()) break;
  }
  if (count === 0) note('Nothing matches.');
}

export async function show(
  options: GlobalOptions & { version?: string; versions?: boolean },
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const version = optional(typed(Version), options.version, '--version');
  if (options.versions && version !== undefined) {
    throw new UsageError('Give either --version or --versions.');
  }
  const { client } = await openSession(options);
  if (options.versions) return history(options, client, id);
  const asset = await client.asset(id, { version });
  if (options.json) {
    printResult(options, asset);
    return;
  }
  // A profile lives in the object store, whose outage need not hide the asset.
  const account = await client.account(asset.photographer).catch(() => undefined);
  print(...assetDetails(asset, account, (await client.settings()).coin));
  if (version === undefined) {
    const paused = asset.status === 'available' && (await client.offers(id)).paused;
    if (paused) print('', { text: `NOT ON SALE FOR NOW: ${paused.detail}`, style: 'alarm' });
    return;
  }
  const latest = await client.asset(id);
  if (latest.version > version) print('', ...standing(latest));
}

async function history(options: GlobalOptions, client: Client, id: string): Promise<void> {
  let previous: Asset | undefined;
  await printEach(options, client.versions(id), (asset) => {
    const lines = versionSummary(asset, previous);
    previous = asset;
    return lines;
  });
  if (!options.json) print(...standing(await client.asset(id)));
}

/** An old version must not pass for usable when the asset has since been killed or embargoed. */
function standing(latest: Asset): Line[] {
  const warnings = alerts(latest).map((text): Line => ({ text, style: 'alarm' }));
  return [`The latest version is ${latest.version}.`, ...warnings];
}

export async function topics(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  for (const name of await client.topics()) printResult(options, { name }, name);
}
