import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { Abstract, RoutingMode } from '../../protocol/sealed';
import { plural } from '../../protocol/text';
import type { ListingFlags } from '../filing/listing';
import { publishEach } from '../filing/publish-each';
import { idArgument, optional } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { printResult } from '../terminal/output';
import {
  noteIfOffline,
  withOfflineAdvice,
  openOwnFeed,
  openSealed,
  type OwnOptions,
} from './open-sealed';
import { publicationLine } from './view';

export async function open(
  options: GlobalOptions & { mode?: string; about?: string },
  name: string,
): Promise<void> {
  const mode = optional(RoutingMode, options.mode?.toLowerCase(), '--mode');
  const about = optional(Abstract, options.about?.trim(), '--about');
  const { sealed } = await openSealed(options);
  const feed = await sealed.open(name, { mode, about });
  const fingerprint = await sealed.keys.fingerprint();
  printResult(
    options,
    { id: feed.id, feed: feed.title, mode: feed.mode, fingerprint },
    { text: `The sealed feed ${feed.title} is open, in mode ${feed.mode}.`, style: 'good' },
    `Agencies ask to read it with: hyperpubsub sealed join ${feed.title} --filter FILTER`,
    `Your fingerprint is ${spacedFingerprint(fingerprint)}. Only this device has the keys; keep a copy with: hyperpubsub sealed keys export FILE`,
  );
}

export async function publish(
  options: OwnOptions & ListingFlags & { abstract?: string; again?: boolean },
  name: string,
  paths: string[],
): Promise<void> {
  const abstract = optional(Abstract, options.abstract?.trim(), '--abstract');
  const feed = await openOwnFeed(options, name);
  await publishEach(options, paths, async (file, listing) => {
    const published = await withOfflineAdvice(
      feed.publish(file, listing, { abstract, again: options.again }),
    );
    printResult(options, { file, ...published }, publicationLine(file, published));
    return published.warnings;
  });
  noteIfOffline(options, name);
}

export async function correct(
  options: OwnOptions & { caption: string; reason?: string },
  name: string,
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const feed = await openOwnFeed(options, name);
  const corrected = await withOfflineAdvice(feed.correct(id, options));
  const line = corrected.created
    ? publicationLine(`Version ${corrected.asset.version}`, corrected)
    : `${id} has that caption already.`;
  printResult(options, corrected, line);
  noteIfOffline(options, name);
}

export async function send(
  options: GlobalOptions & { discardUnsent?: boolean },
  name: string,
): Promise<void> {
  const feed = await openOwnFeed(options, name);
  if (options.discardUnsent) {
    const undone = await feed.discardUnsent();
    const lines = undone.map((text) => ({ text: `Undone: ${text}`, style: 'caution' as const }));
    const advice = undone.length > 0 ? 'Do again what should stand.' : 'Nothing was undone.';
    printResult(options, { undone }, ...lines, advice);
    return;
  }
  const sent = await feed.send();
  const text = sent > 0 ? `Sent ${plural(sent, 'change')}.` : 'There was nothing to send.';
  printResult(options, { sent }, `${text} The market has all of ${feed.title}.`);
}
