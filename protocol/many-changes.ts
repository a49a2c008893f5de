import type { Asset, Licence } from './asset';
import type { AssetChanges } from './change';
import { isCharacterToken } from './text';

// What the command and the page share to change many assets at once.

/** Where a picture's subjects are named. Creator, credit and copyright name its photographer. */
const NAMING_TEXTS = [
  'title',
  'caption',
  'instructions',
  'event',
  'location',
  'city',
  'state',
  'country',
] as const;

export interface Replacement {
  old: string;
  new: string;
}

/** Matches a name as whole words, with any spaces, hyphens and apostrophes that pass for its own. */
function patternOf(name: string): string {
  const letters = Array.from(name);
  const needsEdge = (letter = ''): boolean =>
    /[\p{L}\p{M}\p{N}]/u.test(letter) && !isCharacterToken(letter);
  const spacedLetter = '(?![\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}])[\\p{L}\\p{M}\\p{N}]';
  const literal = name
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/\s+/g, '\\s+')
    .replace(/['’]/g, "['’]")
    .replace(/[-‐‑]/g, '[-‐‑]');
  // O'Neil and Berg-Hansen are other people than Neil and Berg.
  const before = `(?<!${spacedLetter}|\\p{Lu}\\p{L}*['’‐‑-])`;
  const after = `(?!${spacedLetter}|[-‐‑]\\p{Lu})`;
  return (needsEdge(letters[0]) ? before : '') + literal + (needsEdge(letters.at(-1)) ? after : '');
}

/** As typed, at the start of a sentence, in capitals, and with the surname in capitals. */
const CASINGS: ((name: string) => string)[] = [
  (name) => name,
  (name) => name.replace(/^./u, (letter) => letter.toUpperCase()),
  (name) => name.toUpperCase(),
  (name) => name.replace(/\S+$/, (surname) => surname.toUpperCase()),
];

/**
 * Replaces the name, but not in lower case: Green is a name, and green is not.
 * Where the new name stands already it stays, so "Berg" becomes "Anna Berg" only once.
 */
export function replacer(replacement: Replacement): (text: string) => string {
  const [old, wanted] = [replacement.old.normalize(), replacement.new.normalize()];
  const pairs = CASINGS.flatMap((cased): [string, string | undefined][] => [
    [cased(old), cased(wanted)],
    [cased(wanted), undefined],
  ]);
  // The sort is stable, so of two that are spelt alike the earlier wins.
  const longestFirst = pairs.toSorted(([a], [b]) => b.length - a.length);
  const names = new RegExp(longestFirst.map(([name]) => `(${patternOf(name)})`).join('|'), 'gu');
  return (text) => {
    const replaced = text.normalize().replace(names, (match, ...groups: unknown[]) => {
      return longestFirst[groups.findIndex((group) => group !== undefined)]?.[1] ?? match;
    });
    return replaced === text.normalize() ? text : replaced;
  };
}

function replacedIn(asset: Asset, replacement: Replacement): AssetChanges {
  const replace = replacer(replacement);
  const inLowerCase = replacer({
    old: replacement.old.toLowerCase(),
    new: replacement.new.toLowerCase(),
  });
  // Keywords are often all in lower case, where one that is just the name is that name.
  const replaceItem = (item: string): string =>
    item.normalize() === replacement.old.normalize().toLowerCase() && replace(item) === item
      ? inLowerCase(item)
      : replace(item);
  const changes: AssetChanges = {};
  for (const field of NAMING_TEXTS) changes[field] = asset[field] && replace(asset[field]);
  for (const field of ['keywords', 'people'] as const) {
    const items = asset[field].map(replaceItem);
    const isChanged = items.some((item, at) => item !== asset[field][at]);
    if (isChanged) changes[field] = [...new Set(items)];
  }
  return changes;
}

/** Whether the old name is left in a form that could be another word or person. */
export function keepsName(asset: Asset, replacement: Replacement): boolean {
  const after = { ...asset, ...replacedIn(asset, replacement) };
  const texts = [...NAMING_TEXTS.map((field) => after[field]), after.keywords, after.people];
  const inAnyCase = (name: string): RegExp =>
    new RegExp(patternOf(name.normalize().toLowerCase()), 'gu');
  const text = texts.flat().join('|').normalize().toLowerCase();
  return inAnyCase(replacement.old).test(text.replace(inAnyCase(replacement.new), '|'));
}

/** The part of a correction that would change this asset, or `undefined` if none would. */
export function changesFor(
  asset: Asset,
  { prices = {}, ...given }: AssetChanges,
  replacement?: Replacement,
): AssetChanges | undefined {
  const differing = <T extends object>(wanted: T, present: T): T =>
    Object.fromEntries(
      Object.entries(wanted).filter(
        ([field, value]) =>
          value !== undefined &&
          JSON.stringify(value) !== JSON.stringify(present[field as keyof T]),
      ),
    ) as T;
  const set = Object.entries<unknown>(given).filter(([, value]) => value !== undefined);
  const wanted = { ...(replacement && replacedIn(asset, replacement)), ...Object.fromEntries(set) };
  const changes = differing<AssetChanges>(wanted, asset);
  const repriced = differing<Partial<Record<Licence, number | null>>>(prices, asset.prices);
  if (Object.keys(repriced).length > 0) changes.prices = repriced;
  return Object.keys(changes).length > 0 ? changes : undefined;
}
