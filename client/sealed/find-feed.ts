/** Finds a feed's local cache from the title that people type. */
import { z } from 'zod';
import { damaged } from '../../confidential/errors';
import { isGenuine, titleOf } from '../../confidential/sealed/charter';
import { RefusalError } from '../../protocol/refusals';
import { TypedAccountName } from '../../protocol/scalars';
import {
  type Charter,
  feedId,
  fingerprintOf,
  type SealedFeed,
  TypedFeedName,
} from '../../protocol/sealed';
import { checked, type Connection } from '../connection';
import { unlessNotFound } from '../problems';
import type { Keyring } from './keyring';
import { feedPath } from './market-source';
import { LocalCache } from './local-cache';

export interface Title extends Pick<Charter, 'publisher' | 'name'> {
  /** The start of a fingerprint, for a feed under keys that its publisher has since replaced. */
  keys?: string;
}

const FingerprintStart = z
  .string()
  .overwrite((given) => given.toLowerCase().replaceAll('-', ''))
  .regex(/^[0-9a-z]{4,20}$/, 'must be the start of a fingerprint');

/** `pia/scoops`, `pia/scoops@7k2m`, or `scoops` for one of the account's own. */
export function parseTitle(given: string, account: string): Title {
  const [, named = '', keys] = /^([^@]*)(?:@(.*))?$/s.exec(given) ?? [];
  const parts = checked(
    z.array(z.string()).max(2, 'must be PUBLISHER/NAME, such as pia/scoops'),
    named.split('/'),
    'The feed',
  );
  return {
    publisher: checked(TypedAccountName, parts.at(-2) ?? account, 'The publisher'),
    name: checked(TypedFeedName, parts.at(-1), "The feed's name"),
    ...(keys !== undefined && { keys: checked(FingerprintStart, keys, 'What follows the @') }),
  };
}

/** Needs no market. A feed under keys that are no longer trusted is found only by naming them. */
export async function findCache(keyring: Keyring, title: Title): Promise<LocalCache | undefined> {
  const trusted =
    title.publisher === keyring.account
      ? (await keyring.saved())?.fingerprint
      : await keyring.pins.of(title.publisher);
  const wanted = title.keys ?? trusted;
  if (wanted === undefined) return undefined;
  return (await cachesNamed(keyring, title)).find(({ charter }) =>
    fingerprintOf(charter.keys).startsWith(wanted),
  );
}

async function cachesNamed(keyring: Keyring, title: Title): Promise<LocalCache[]> {
  return (await LocalCache.all(keyring.folder)).filter((cache) => cache.title === titleOf(title));
}

/** To add to a message that the feed was not found. */
export async function earlierFeeds(keyring: Keyring, title: Title): Promise<string> {
  const names = (await cachesNamed(keyring, title)).map(
    ({ charter }) => `${titleOf(title)}@${fingerprintOf(charter.keys).slice(0, 4)}`,
  );
  if (names.length === 0) return '';
  return ` Under earlier keys of ${title.publisher}, this device has ${names.join(' and ')}.`;
}

/** The feed under its publisher's present keys, which must be the pinned ones. */
export async function cacheFromMarket(
  connection: Connection,
  keyring: Keyring,
  title: Title,
): Promise<LocalCache> {
  if (title.keys !== undefined) {
    const detail = `A feed under earlier keys cannot be joined, and is read only where it was before.`;
    throw new RefusalError('not_found', detail + (await earlierFeeds(keyring, title)));
  }
  const isOwn = title.publisher === keyring.account;
  const keys = isOwn ? (await keyring.announced()).keys : await keyring.current(title.publisher);
  const { network } = await connection.gateways.address();
  const id = keys && feedId({ network, ...title, keys });
  const feed = id && (await unlessNotFound(connection.get<SealedFeed>(feedPath(id))));
  if (!feed) {
    const detail = `There is no sealed feed ${titleOf(title)}. "hyperpubsub sealed feeds" lists them.`;
    throw new RefusalError('not_found', detail + (await earlierFeeds(keyring, title)));
  }
  if (feedId(feed) !== id || !isGenuine(feed)) {
    throw damaged(`The market's ${titleOf(title)}`, `${title.publisher} did not sign its charter`);
  }
  return new LocalCache(keyring.folder, feed).create();
}
