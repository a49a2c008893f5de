/** What a colluding publisher does with her letter: she guesses tags, and plants publications. */
import { randomBytes, randomUUID } from 'node:crypto';
import { BrokerLink } from '../../client/blind/broker-link';
import type { Party } from '../../client/blind/party';
import { type Header, signHeader } from '../../confidential/blind/header';
import { openLetter, type PublisherLetter } from '../../confidential/blind/letters';
import { lockUnder } from '../../confidential/blind/lock';
import {
  LetterReply,
  PATHS,
  PublishReply,
  RECIPIENT_HEADER,
} from '../../confidential/blind/messages';
import { prefixTags, SCALES } from '../../confidential/blind/ranges';
import { lackingTag, phraseTag, valueTag } from '../../confidential/blind/tags';
import { tokenOf } from '../../confidential/blind/tokens';
import { sha256Hex, shortId } from '../../protocol/hashing';
import { carries } from './blind-coalition-deductions';
import type { PublisherView } from './blind-coalition-views';

/** Small, to keep the tests quick. Some of these are in no filter and no publication. */
const DICTIONARY = `advertisement championship constitution demonstration earthquake election flood
  inauguration investigation negotiations thunderstorm verdict whistleblower`.split(/\s+/);
const COLLEAGUES = ['ana-marchetti', 'pia-lindqvist', 'quentin-okafor'];
const LIKELY_PRICES = Array.from({ length: 64 }, (_, price) => price);

export function guessesOf({ topics }: PublisherLetter): string[] {
  return [
    ...DICTIONARY.map(phraseTag),
    ...COLLEAGUES.map((name) => valueTag('photographer', name)),
    ...topics.flatMap((topic) => [valueTag('topic', topic), lackingTag(topic)]),
    ...new Set(LIKELY_PRICES.flatMap((price) => prefixTags('editorial', price))),
  ];
}

/** Her guesses, by their tokens. */
export function glossaryOf(letter: PublisherLetter): Map<string, string> {
  return new Map(guessesOf(letter).map((tag) => [tokenOf(letter.tagKey, tag), tag]));
}

export function readHeader({ tagKey, topics }: PublisherLetter, header: Header) {
  const has = (tag: string) => carries(header, tokenOf(tagKey, tag));
  const words = DICTIONARY.filter((word) => has(phraseTag(word)));
  const pairs = words.flatMap((first) => words.map((second) => `${first} ${second}`));

  // A number takes no luck: each prefix gives away the next bit.
  let editorial = 0;
  for (let bit = SCALES.editorial.bits - 1; bit >= 0; bit--) {
    if (!has(prefixTags('editorial', editorial)[bit]!)) editorial += 2 ** bit;
  }
  return {
    topics: topics.filter((topic) => has(valueTag('topic', topic))),
    caption: pairs.find((pair) => has(phraseTag(pair))) ?? words[0],
    editorial,
  };
}

export async function fetchLetter({ charter, identity }: Party): Promise<PublisherLetter> {
  const request = { path: PATHS.letter, headers: { [RECIPIENT_HEADER]: identity.fingerprint } };
  const { letter } = await new BrokerLink(charter, 'matcher').get(request, LetterReply);
  return openLetter('publisher', charter.authority, identity, Buffer.from(letter, 'base64'));
}

/**
 * The guesses are numbered from 1, and each publication has those with one bit set. A leaf's hits
 * then spell its number, so twenty publications would try a million guesses.
 */
export async function plant(party: Party): Promise<PublisherView> {
  const { charter, identity } = party;
  const letter = await fetchLetter(party);
  const { epoch, name, pass } = letter;
  const guesses = guessesOf(letter);
  const planted = [];
  for (let bit = 1; bit <= guesses.length; bit *= 2) {
    const tags = guesses.filter((_, index) => (index + 1) & bit);
    const { lock } = await lockUnder(tags, letter);
    const [id, file] = [shortId('planted', randomUUID()), randomBytes(2000)];
    const body = { sha256: sha256Hex(file), bytes: file.length };
    const publisher = { name, keys: identity.keys, pass };
    const message = signHeader(identity, { id, epoch, publisher, body, ...lock });
    const posted = { message, file: [file] };
    await new BrokerLink(charter, 'matcher').post(PATHS.publications, posted, PublishReply);
    planted.push({ id, tags });
  }
  return { letter, planted };
}
