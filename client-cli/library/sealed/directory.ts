/** From what people call a feed to its shelf. */
import { z } from 'zod';
import { damaged } from '../../../confidential/errors';
import { isGenuine, titleOf } from '../../../confidential/sealed/charter';
import { RefusalError } from '../../../protocol/refusals';
import { TypedAccountName } from '../../../protocol/scalars';
import {
  type Charter,
  feedId,
  fingerprintOf,
  type SealedFeed,
  TypedFeedName,
} from '../../../protocol/sealed';
import { checked, type Connection } from '../connection';
import { type Keyring, unlessNotFound } from './keyring';
import { feedPath } from './market-source';
import { Shelf } from './shelf';

export type Title = Pick<Charter, 'publisher' | 'name'>;

/** `pia/scoops`, or `scoops` for one of the account's own. */
export function parseTitle(given: string, account: string): Title {
  const parts = checked(
    z.array(z.string()).max(2, 'must be PUBLISHER/NAME, such as pia/scoops'),
    given.split('/'),
    'The feed',
  );
  return {
    publisher: checked(TypedAccountName, parts.at(-2) ?? account, 'The publisher'),
    name: checked(TypedFeedName, parts.at(-1), "The feed's name"),
  };
}

/** Needs no market. A feed that was opened under keys that are no longer trusted is not found. */
export async function localShelf(keyring: Keyring, title: Title): Promise<Shelf | undefined> {
  const trusted =
    title.publisher === keyring.account
      ? (await keyring.saved())?.fingerprint
      : await keyring.pins.of(title.publisher);
  return (await Shelf.all(keyring.folder)).find(
    (shelf) => shelf.title === titleOf(title) && fingerprintOf(shelf.charter.keys) === trusted,
  );
}

/** The feed under its publisher's present keys, which must be the pinned ones. */
export async function marketShelf(
  connection: Connection,
  keyring: Keyring,
  title: Title,
): Promise<Shelf> {
  const isOwn = title.publisher === keyring.account;
  const keys = isOwn ? (await keyring.announced()).keys : await keyring.current(title.publisher);
  const { network } = await connection.gateways.address();
  const id = keys && feedId({ network, ...title, keys });
  const feed = id && (await unlessNotFound(connection.get<SealedFeed>(feedPath(id))));
  if (!feed) {
    const detail = `There is no sealed feed ${titleOf(title)}. "hyperpubsub sealed feeds" lists them.`;
    throw new RefusalError('not_found', detail);
  }
  if (feedId(feed) !== id || !isGenuine(feed)) {
    throw damaged(`The market's ${titleOf(title)}`, `${title.publisher} did not sign its charter`);
  }
  return new Shelf(keyring.folder, feed).create();
}
