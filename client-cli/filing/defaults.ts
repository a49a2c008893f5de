import { Licence } from '../../protocol/asset';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { savedDefaults, saveDefaults } from '../shared/profiles';
import { openSession } from '../shared/session';
import { fields } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins } from '../terminal/units';
import { givenListing, hasPrice, type ListingFlags, overDefaults } from './listing';

/** Shows or changes what `publish` uses when it is given no topics, no prices or no encoding. */
export async function defaults(
  options: GlobalOptions & ListingFlags & { clear?: boolean },
): Promise<void> {
  const given = givenListing(options);
  const { profile } = await openSession(options);
  if (profile === undefined) {
    throw new UsageError('Defaults are saved in a profile, and a token has none. Log in first.');
  }
  const now = overDefaults(given, options.clear ? {} : await savedDefaults(profile));
  if (options.clear || given.topics || given.encoding || hasPrice(given))
    await saveDefaults(profile, now);

  const prices = Licence.options.flatMap((licence) => {
    const price = now[licence];
    return price === undefined ? [] : `${licence} ${coins(price)}`;
  });
  const lines = fields([
    ['Topics', now.topics?.join(', ')],
    ['Prices', prices.join(' · ')],
    ['Encoding', now.encoding],
  ]);
  printResult(options, now, ...lines);
  if (lines.length === 0 && !options.json) note(`The profile ${profile} has no defaults.`);
}
