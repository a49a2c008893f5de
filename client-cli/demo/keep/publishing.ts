import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Asset, Client, Staged } from '../../../client';
import { describeFailure, reportFailure } from '../../shared/failure';
import { print } from '../../terminal/output';
import type { Accounts } from './accounts';
import type { Item } from './stock';

export const ARRIVAL_MS = 20_000;
const STAGED_AT_ONCE = 4;
const NOT_THE_FILES_FAULT = new Set(['internal', 'unreachable', 'outcome_unknown']);

interface Ready {
  path: string;
  by: Client;
  staged: Staged;
}

/** One of the user's files that cannot be sold is reported, and the rest go on. */
async function unlessRefused<T>(path: string, work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (NOT_THE_FILES_FAULT.has(describeFailure(error).code)) throw error;
    reportFailure(error, {}, path);
    return undefined;
  }
}

async function prepare(accounts: Accounts, item: Item, index: number): Promise<Ready | undefined> {
  const by = accounts.photographers[index % accounts.photographers.length] ?? accounts.pia;
  const editorial = 30 + ((index * 5) % 9) * 10;
  const prices = { editorial, commercial: editorial * 4, exclusive: editorial * 25 };
  const path = await item.file(by.name);
  const staged = await unlessRefused(path, by.filing.stage(path, { ...item.listing, ...prices }));
  return staged && { path, by, staged };
}

async function submit(ready: Ready | undefined): Promise<Asset | undefined> {
  const published =
    ready && (await unlessRefused(ready.path, ready.by.filing.submit(ready.staged)));
  return published?.created ? published.asset : undefined;
}

/** Publishes the last first, so that a list of the newest has them in the order given. */
export async function publishAll(
  accounts: Accounts,
  items: Item[],
  signal: AbortSignal,
): Promise<Asset[]> {
  const limit = pLimit(STAGED_AT_ONCE);
  const failure = new AbortController();
  const prepareUnlessStopped = async (item: Item, index: number): Promise<Ready | undefined> => {
    if (signal.aborted || failure.signal.aborted) return undefined;
    return prepare(accounts, item, index).catch((error: unknown) => {
      failure.abort(error);
      return undefined;
    });
  };
  // All must have ended before a failure is passed on, or one would write into the removed folder.
  const prepared = await Promise.all(
    items.map((item, index) => limit(prepareUnlessStopped, item, index)),
  );
  signal.throwIfAborted();
  failure.signal.throwIfAborted();

  const assets: Asset[] = [];
  for (const ready of prepared.reverse()) {
    const asset = await submit(ready);
    if (asset) assets.unshift(asset);
  }
  return assets;
}

export async function publishSlowly(
  accounts: Accounts,
  items: Item[],
  signal: AbortSignal,
): Promise<void> {
  for (const [index, item] of items.entries()) {
    await sleep(ARRIVAL_MS, undefined, { signal });
    const asset = await submit(await prepare(accounts, item, index));
    if (asset) print(`${asset.photographer} filed ${asset.title ?? asset.fileName}`);
  }
  if (items.length > 0) print('That was the last new picture. The market stays open.');
}
