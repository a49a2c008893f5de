import type { Asset, AssetText } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import type { Values } from '../ui/form';
import { haveSameTopics, repricedLicences, termsIn } from './terms';

export type TextName = Exclude<keyof AssetText, 'keywords'>;

export const LONG_TEXTS: readonly TextName[] = ['caption', 'instructions', 'usageTerms'];
const LINES: readonly TextName[] = ['title', 'creator', 'credit', 'copyright', 'takenAt'];

/** What a control makes of a text that nobody touches: an `input` drops its line breaks. */
function untouched(text: string | null, isLong: boolean): string {
  return (text ?? '').replace(/\r\n?|\n/g, isLong ? '\n' : '').trim();
}

/** Only what differs, so that a correction never undoes another that was made meanwhile. */
export function changesIn(values: Values, asset: Asset): AssetChanges {
  const changes: AssetChanges = {};
  for (const name of [...LONG_TEXTS, ...LINES]) {
    const typed = untouched(values.raw(name), true);
    if (typed !== untouched(asset[name], LONG_TEXTS.includes(name))) changes[name] = typed || null;
  }
  const keywords = untouched(values.raw('keywords'), true);
  if (keywords !== untouched(asset.keywords.join('\n'), true)) {
    changes.keywords = keywords
      .split('\n')
      .map((keyword) => keyword.trim())
      .filter(Boolean);
  }

  const terms = termsIn(values, asset.embargo);
  if (!haveSameTopics(terms, asset)) changes.topics = terms.topics;
  if (terms.embargo !== asset.embargo) changes.embargo = terms.embargo;
  for (const licence of repricedLicences(terms, asset)) {
    changes.prices = { ...changes.prices, [licence]: terms.prices[licence] };
  }
  return changes;
}
