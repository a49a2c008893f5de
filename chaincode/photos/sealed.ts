import { accept, type Refused, refuse } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { blobsOf, feedId, SEALED_LIMITS, type SealedFeed } from '../../protocol/sealed';
import type { ActionHandler } from '../runtime/definition';
import {
  commitments,
  fileUses,
  letterCounts,
  letters,
  lettersOfDay,
  sealedEntries,
  sealedFeeds,
  sealedFeedsOf,
} from './tables';

export function unknownFeed(id: string): Refused {
  return refuse('not_found', `There is no sealed feed ${id}. List the sealed feeds to see.`);
}

export function checkPublisher(feed: SealedFeed, account: string): Refused | undefined {
  if (feed.publisher === account) return undefined;
  return refuse('not_owner', `Only ${feed.publisher}, its publisher, can do that with this feed.`);
}

function idOf({ network, account, input }: SignedRequest<'sealed.open'>): string {
  return feedId({ network, publisher: account, ...input });
}

export const openFeed: ActionHandler<'sealed.open'> = {
  reads: (request) => [sealedFeeds.at(idOf(request)), sealedFeedsOf.at(request.account)],

  async decide(request, { state, now }) {
    const { network, account: publisher, input } = request;
    const id = idOf(request);
    const existing = await state.get(sealedFeeds.at(id));
    if (existing) {
      return existing.publisher === publisher && existing.signature === input.signature
        ? accept({ created: false, feed: id })
        : refuse('name_taken', `The sealed feed ${input.name} is open already, on other terms.`);
    }
    const own = (await state.get(sealedFeedsOf.at(publisher))) ?? [];
    if (own.length >= SEALED_LIMITS.feedsPerAccount) {
      const detail = `An account has at most ${SEALED_LIMITS.feedsPerAccount} sealed feeds.`;
      return refuse('limit_reached', detail);
    }
    const feed = { id, network, publisher, ...input, openedAt: now, sequence: 0, head: null };
    state.put(sealedFeeds.at(id), feed);
    state.put(sealedFeedsOf.at(publisher), [...own, id]);
    return accept({ created: true, feed: id });
  },
};

/** The chain of hashes gives a feed one history, whichever of its publisher's devices writes. */
export const appendEntry: ActionHandler<'sealed.append'> = {
  reads: ({ input }) => [sealedFeeds.at(input.feed), sealedEntries.at(input.feed, input.sequence)],

  async decide({ account, input }, tx) {
    const { feed: id, sequence, previous, header, commitment } = input;
    const feed = await tx.state.get(sealedFeeds.at(id));
    if (!feed) return unknownFeed(id);
    const refused = checkPublisher(feed, account);
    if (refused) return refused;

    const existing = await tx.state.get(sealedEntries.at(id, sequence));
    if (existing?.header.sha256 === header.sha256) {
      return accept({ created: false, feed: id, sequence });
    }
    if (sequence !== feed.sequence + 1 || previous !== feed.head) {
      return refuse(
        'feed_forked',
        `This entry does not follow entry ${feed.sequence}, the feed's latest.`,
        { sequence: feed.sequence },
      );
    }
    tx.state.put(sealedEntries.at(id, sequence), { ...input, at: tx.now });
    if (commitment !== undefined && !(await tx.state.get(commitments.at(commitment)))) {
      tx.state.put(commitments.at(commitment), { publisher: account, at: tx.now });
    }
    for (const { sha256 } of blobsOf(input)) tx.state.put(fileUses.at(sha256, id), id);
    tx.state.put(sealedFeeds.at(id), { ...feed, sequence, head: header.sha256 });
    tx.emit({ type: 'sealed.appended', feed: id, sequence });
    return accept({ created: true, feed: id, sequence });
  },
};

export const writeLetter: ActionHandler<'sealed.write'> = {
  reads: ({ account, input: { feed } }) => [
    sealedFeeds.at(feed),
    letterCounts.at(feed),
    lettersOfDay.at(feed, account),
  ],

  async decide({ account: from, input: { feed, sealed } }, { state, now }) {
    if (!(await state.get(sealedFeeds.at(feed)))) return unknownFeed(feed);
    const day = now.slice(0, 'YYYY-MM-DD'.length);
    const sent = await state.get(lettersOfDay.at(feed, from));
    const count = sent?.day === day ? sent.count + 1 : 1;
    if (count > SEALED_LIMITS.lettersPerDay) {
      const detail = `An account sends a feed at most ${SEALED_LIMITS.lettersPerDay} letters a day. Try again after midnight UTC.`;
      return refuse('limit_reached', detail);
    }
    state.put(lettersOfDay.at(feed, from), { day, count });
    const number = ((await state.get(letterCounts.at(feed))) ?? 0) + 1;
    state.put(letterCounts.at(feed), number);
    state.put(letters.at(feed, number), { number, from, sealed, at: now });
    return accept({ feed, number });
  },
};
