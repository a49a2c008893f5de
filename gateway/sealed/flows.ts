import { isDeepStrictEqual } from 'node:util';
import { checkPublisher, unknownFeed } from '../../chaincode/photos/sealed';
import { sealedEntries, sealedFeeds } from '../../chaincode/photos/tables';
import { ConfidentialError } from '../../confidential/errors';
import { isGenuine } from '../../confidential/sealed/charter';
import { appendedOf, verifyHeader } from '../../confidential/sealed/header';
import type { MarketReader } from '../../network/market';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { type Appended, blobsOf, type SealedEntry, type SealedFeed } from '../../protocol/sealed';
import { checkClaim, PLAIN_FILE } from '../assets/claims';
import { created } from '../http/route';
import type { Flows } from '../requests/flow';
import type { Blobs } from '../../store/object-store';
import { readHeaderBytes } from './header-views';

export async function findFeed(reader: MarketReader, id: string): Promise<SealedFeed> {
  return (await reader.find(sealedFeeds.at(id))) ?? unwrap(unknownFeed(id));
}

export async function findEntry(
  reader: MarketReader,
  feed: string,
  sequence: number,
): Promise<SealedEntry> {
  const entry = await reader.find(sealedEntries.at(feed, sequence));
  if (entry) return entry;
  throw new RefusalError('not_found', `The sealed feed ${feed} has no entry ${sequence}.`);
}

/** An entry stays for ever, and one that readers must refuse would stop them all. */
async function vetHeader(
  store: Blobs,
  feed: SealedFeed,
  { commitment, ...input }: Appended,
): Promise<void> {
  const bytes = await readHeaderBytes(store, input.header);
  if (!bytes) throw new RefusalError('upload_required', 'Send the header to /v1/uploads again.');
  try {
    if (isDeepStrictEqual(appendedOf(verifyHeader(bytes, feed)), input)) return;
  } catch (error) {
    if (!(error instanceof ConfidentialError)) throw error;
    throw new RefusalError('invalid_input', error.message);
  }
  throw new RefusalError('invalid_input', 'The request does not say what its header says.');
}

export const sealedFlows = {
  'sealing.announce': { reply: (_, result) => created(result.announced, result.created) },
  'sealed.open': {
    vet: (_, { network, account: publisher, input }) =>
      isGenuine({ network, publisher, ...input })
        ? Promise.resolve()
        : Promise.reject(
            new RefusalError('invalid_input', 'The charter is not signed by its keys.'),
          ),
    reply: async ({ reader }, result) =>
      created(await findFeed(reader, result.feed), result.created),
  },
  'sealed.append': {
    async vet({ reader, store }, { account, input }) {
      const feed = await reader.confirmed(
        'photos',
        () => reader.get(sealedFeeds.at(input.feed)),
        // A peer that lacks the entry before would call this one a fork.
        (found) => found !== undefined && found.sequence >= input.sequence - 1,
      );
      if (!feed) return unwrap(unknownFeed(input.feed));
      throwIfRefused(checkPublisher(feed, account));
      for (const blob of blobsOf(input)) {
        throwIfRefused(await checkClaim(store, account, { ...PLAIN_FILE, ...blob }));
      }
      return vetHeader(store, feed, input);
    },
    reply: async ({ reader }, result) =>
      created(await findEntry(reader, result.feed, result.sequence), result.created),
  },
  'sealed.write': {
    vet: ({ reader }, { input }) => findFeed(reader, input.feed),
  },
} satisfies Flows;
