import { safeFileName } from '../../client/safe-file-name';
import { parseTitle } from '../../client/sealed/find-feed';
import { Count, typed, wholeNumber } from '../../protocol/scalars';
import { plural } from '../../protocol/text';
import { untilStopped } from '../feeds/following';
import { argument, optional } from '../shared/arguments';
import { chooseDestination } from '../shared/destination';
import type { GlobalOptions } from '../shared/flags';
import { stopSignal } from '../shared/stop-signal';
import { note, printEach, printResult } from '../terminal/output';
import { openSealed } from './open-sealed';

export async function serve(
  options: GlobalOptions & { host: string; port: string },
  feeds: string[],
): Promise<void> {
  const port = argument(typed(wholeNumber(0, 65_535)), options.port, '--port');
  const stopping = stopSignal();
  const { sealed, account } = await openSealed(options);
  const server = await sealed.serve(feeds, { host: options.host, port });
  printResult(
    options,
    { url: server.url },
    { text: `Serving ${feeds.join(', ')} at ${server.url}. Ctrl-C stops.`, style: 'good' },
    `Members read with: hyperpubsub sealed read PUBLISHER/NAME --source ${server.url}`,
  );
  noteWhatItShows(options, feeds, account);
  await stopping;
  await server.close();
}

export async function pack(
  options: GlobalOptions & { after?: string; force?: boolean },
  feed: string,
  output: string,
): Promise<void> {
  const after = optional(typed(Count), options.after, '--after');
  const { force } = options;
  const path = await chooseDestination(safeFileName(`${feed}.pack`, 'feed.pack'), {
    output,
    force,
  });
  const { sealed, account } = await openSealed(options);
  const packed = await sealed.pack(feed, path, { after, overwrite: force });
  const held = packed.entries > 0 ? `${feed} up to entry ${packed.cursor}` : 'no entry';
  printResult(options, { path, ...packed }, `${path} holds ${held}.`);
  noteWhatItShows(options, [feed], account);
  if (packed.withoutFile === 0 || options.json) return;
  const text = `It lacks the files of ${plural(packed.withoutFile, 'publication')}. To fetch them first: hyperpubsub sealed mirror ${feed}`;
  note({ text, style: 'caution' });
}

function noteWhatItShows({ json }: GlobalOptions, feeds: string[], account: string): void {
  if (json || feeds.every((feed) => parseTitle(feed, account).publisher === account)) return;
  note('Unless you have run "sealed mirror", this shows which entries matched your filter.');
}

export async function mirror(
  options: GlobalOptions & { source?: string; follow?: boolean },
  feed: string,
): Promise<void> {
  const { sealed } = await openSealed(options);
  async function* copied(): AsyncGenerator<{ sequence: number }> {
    const { source } = options;
    for await (const sequence of sealed.mirror(feed, { ...untilStopped(options), source })) {
      yield { sequence };
    }
  }
  const count = await printEach(options, copied(), ({ sequence }) => [`Copied entry ${sequence}.`]);
  if (count === 0 && !options.json) note('There was nothing new to copy.');
}
