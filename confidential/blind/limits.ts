import { MIB } from '../../protocol/limits';

export const BLIND_LIMITS = {
  /** Of one publication. The usual photo has about 500, most of them for its numbers and dates. */
  tags: 8192,
  phraseWords: 3,
  /** In scripts without spaces. A phrase of both kinds may take a share of each. */
  phraseCharacters: 8,
  /** Of one filter. A comparison takes up to 39. */
  leaves: 256,
  /** Of all filters together. */
  slots: 2 ** 19,
  mailboxes: 50_000,
  publishers: 10_000,
  /** A header with the most tags, and a bit for each slot. */
  messageBytes: MIB,
  partBytes: 256 * MIB,
  /** Messages that a broker holds while the next one is away. */
  waiting: 10_000,
} as const;
