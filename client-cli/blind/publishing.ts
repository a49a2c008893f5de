import { BlindPublisher } from '../../client/blind/publisher';
import { TypedAccountName } from '../../protocol/scalars';
import type { ListingFlags } from '../filing/listing';
import { publishEach } from '../filing/publish-each';
import { argument } from '../shared/arguments';
import { transport } from '../shared/session';
import { printResult } from '../terminal/output';
import {
  type CharterOptions,
  withOutageAdvice,
  type RequestOptions,
  requireParty,
  writeRequest,
} from './parties';
import { publishedLine } from './view';

export async function apply(options: RequestOptions, given: string): Promise<void> {
  const name = argument(TypedAccountName, given, 'The name');
  await writeRequest(options, name, { type: 'publisher', name });
}

export async function publish(
  options: CharterOptions & ListingFlags & { again?: boolean; contact?: string },
  given: string,
  paths: string[],
): Promise<void> {
  const party = await requireParty(
    options,
    'publisher',
    argument(TypedAccountName, given, 'The name'),
  );
  const publisher = new BlindPublisher(party, transport(options));
  await publishEach(options, paths, async (file, listing) => {
    const publishing = publisher.publish(file, listing, options);
    const published = await withOutageAdvice(publishing, 'It was not sent. Try again later.');
    printResult(options, { file, ...published }, publishedLine(file, published));
    return published.warnings;
  });
}
