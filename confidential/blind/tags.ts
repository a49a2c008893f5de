/** What a publication says of itself, as a set of strings. */
import { searchedText } from '../../protocol/asset';
import {
  type Filtered,
  numberIn,
  type RangeField,
  TEXT_FIELDS,
  type TextField,
  textsIn,
} from '../../protocol/filter';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { isCharacterToken, tokens } from '../../protocol/text';
import { checkTopics, withAncestors } from '../../protocol/topic';
import { BLIND_LIMITS } from './limits';
import { prefixTags, SCALES } from './ranges';

export const phraseTag = (phrase: string): string => `words:${phrase}`;
export const valueTag = (field: TextField, value: string): string => `${field}:${value}`;
export const lackingTag = (topic: string): string => `not:${topic}`;

/** `topics` is the epoch's list. */
export function tagsOf(asset: Filtered, topics: readonly string[]): string[] {
  const known = withAncestors(topics);
  throwIfRefused(checkTopics(asset.topics, known));
  const own = textsIn(asset, 'topic');
  const tags = new Set([
    ...searchedText(asset).flatMap(phrasesIn).map(phraseTag),
    ...TEXT_FIELDS.flatMap((field) => textsIn(asset, field).map((text) => valueTag(field, text))),
    ...known.filter((topic) => !own.includes(topic)).map(lackingTag),
    ...(Object.keys(SCALES) as RangeField[]).flatMap((field) => {
      const value = numberIn(asset, field);
      return value !== null && Number.isFinite(value) ? prefixTags(field, value) : [];
    }),
  ]);
  if (tags.size <= BLIND_LIMITS.tags) return [...tags];
  const detail = `Its text makes ${tags.size} tags, and a blind publication has at most ${BLIND_LIMITS.tags}. Shorten the caption or the keywords.`;
  throw new RefusalError('too_large', detail);
}

/** Whether a publication with these tokens in a row has a tag for them. */
export function isShortPhrase(run: readonly string[]): boolean {
  const { phraseWords, phraseCharacters } = BLIND_LIMITS;
  const characters = run.filter(isCharacterToken).length;
  const taken = characters * phraseWords + (run.length - characters) * phraseCharacters;
  return taken <= phraseWords * phraseCharacters;
}

function phrasesIn(text: string): string[] {
  const words = tokens(text);
  return words.flatMap((_, start) =>
    words
      .slice(start, start + BLIND_LIMITS.phraseCharacters)
      .map((_, last, longest) => longest.slice(0, last + 1))
      .filter(isShortPhrase)
      .map((run) => run.join(' ')),
  );
}
