/** What can be worked out from views. A function's parameters are the whole of its coalition. */
import { withDecryptedBody } from '../../confidential/body';
import type { AbeKey } from '../../confidential/blind/abe';
import { formulaOf, policyOf } from '../../confidential/blind/formula';
import { leavesOf } from '../../confidential/blind/gates';
import type { Header } from '../../confidential/blind/header';
import { unlock } from '../../confidential/blind/lock';
import { hasBit, type Tree, unshuffle } from '../../confidential/blind/stages';
import { ConfidentialError } from '../../confidential/errors';
import { markAll, markAt, Marks } from '../../confidential/marks';
import { plainLength } from '../../protocol/chunked-cipher';
import type { Arrival, PublisherView, SubscriberView, View } from './blind-coalition-views';

/** A digit for each publication in turn: whether it was a hit. */
export type History = string;

export const historyOf = <T>(publications: T[], isHit: (one: T) => boolean): History =>
  publications.map((one) => Number(isHit(one))).join('');

export function carries({ marks, nonce }: Header, token: string): boolean {
  return new Marks(marks).positionOf(markAll(Buffer.from(token, 'hex'), nonce)) >= 0;
}

export const tokenHistory = (arrivals: Arrival[], token: string): History =>
  historyOf(arrivals, ({ header }) => carries(header, token));

/** The text before the file is a length and 1 KiB, unless it is very long. */
export const envelopeOf = ({ publisher, body }: Header) => ({
  by: publisher.name,
  bytes: plainLength(body.bytes) - 4 - 1024,
});

export const poolOf = ({ part: { pool, slots } }: View<'matcher'>): string[] =>
  Array.from({ length: slots }, (_, place) => markAt(pool, place).toString('hex'));

export function tokensBySlot(matcher: View<'matcher'>, { part }: View<'unshuffler'>): string[] {
  return poolOf(matcher).map((_, slot, pool) => pool[part.order.indexOf(slot)]!);
}

type SlotView = View<'unshuffler'> | View<'evaluator'>;

/** By slot. With `ids`, over those publications alone. */
export function slotHistories(view: SlotView, ids?: string[]): History[] {
  const rows = view.arrivals
    .filter(({ header }) => ids?.includes(header.id) ?? true)
    .map(({ hits }) => (view.role === 'unshuffler' ? unshuffle(view.part.order, hits) : hits));
  return Array.from({ length: view.part.slots }, (_, slot) =>
    historyOf(rows, (hits) => hasBit(hits, slot)),
  );
}

/** For each history, the one name that has it. Where none or several do, `?`. */
export function identify(histories: History[], known: [name: string, History][]): string[] {
  return histories.map((history) => {
    const names = new Set(known.filter(([, its]) => its === history).map(([name]) => name));
    return names.size === 1 ? [...names][0]! : '?';
  });
}

/** Each mailbox's gates, by its name. `labels` are by slot, and `!` is a negation. */
export function gatesByMailbox({ part }: View<'evaluator'>, labels: string[] = []) {
  const spell = (tree: Tree): string =>
    tree.op === 'leaf'
      ? `${tree.leaf & 1 ? '!' : ''}${labels[tree.leaf >>> 1] ?? '?'}`
      : `${tree.op}(${tree.of.map(spell).join(' ')})`;
  return Object.fromEntries(part.mailboxes.map(({ name, tree }) => [name, spell(tree)]));
}

/** A header names its publisher, and so gives the history of one tag to anybody. */
export function photographerHistories({ arrivals }: View): [string, History][] {
  const names = arrivals.map(({ header }) => header.publisher.name);
  return names.map((name) => [`photographer:${name}`, historyOf(names, (by) => by === name)]);
}

/** The tag of each slot, from its hits on what she planted. */
export function plantedTags(view: SlotView, { planted }: PublisherView): string[] {
  const guesses = [...new Set(planted.flatMap(({ tags }) => tags))];
  const ids = planted.map(({ id }) => id);
  return identify(
    slotHistories(view, ids),
    guesses.map((guess) => [guess, historyOf(planted, ({ tags }) => tags.includes(guess))]),
  );
}

/** The token of each slot, without the shuffle key. */
export function undoShuffle(matcher: View<'matcher'>, evaluator: View<'evaluator'>): string[] {
  return identify(
    slotHistories(evaluator),
    poolOf(matcher).map((token) => [token, tokenHistory(matcher.arrivals, token)]),
  );
}

/** The tags of its key, by their tokens. The key has them in the order of the filter. */
export function ownGlossary({ filter, key }: SubscriberView): Map<string, string> {
  const tags = leavesOf(policyOf(formulaOf(filter)));
  return new Map(leavesOf(key.policy).map(({ token }, index) => [token, tags[index]!]));
}

/** Which of these publications have each tag of a glossary. */
export function tagHistories(
  arrivals: Arrival[],
  glossary: Map<string, string>,
): [string, History][] {
  return [...glossary].map(([token, tag]) => [tag, tokenHistory(arrivals, token)]);
}

/** It needs no token for these: it has read the captions. */
export function wordHistories({ read }: SubscriberView): [string, History][] {
  const captions = read.map(({ caption }) => caption!.split(' '));
  return captions
    .flat()
    .map((word) => [`words:${word}`, historyOf(captions, (words) => words.includes(word))]);
}

export const translate = (tokens: string[], glossary: Map<string, string>): string[] =>
  tokens.map((token) => glossary.get(token) ?? '?');

/** Its title, if the key opens it. */
export async function titleUnder(key: AbeKey, { header, body }: Arrival) {
  const fileKey = await unlock(key, header, 'It');
  if (!fileKey) return undefined;
  return withDecryptedBody(fileKey, [body], 'It', async ({ title }) => title).catch((error) => {
    if (error instanceof ConfidentialError) return undefined;
    throw error;
  });
}
