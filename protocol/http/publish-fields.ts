import { AssetTopics, FileName, Prices } from '../asset';
import type { AskedPublication } from '../intents';
import { parse } from '../parse';
import { accept, type Outcome } from '../refusals';
import type { PublishFields } from './inputs';

/** Turns the flat fields of a form or a command line into what the photographer asks for. */
export function askedPublication(
  fields: PublishFields,
  uploadedName: string,
): Outcome<AskedPublication> {
  const {
    kind,
    gps,
    encoding,
    editorial = null,
    commercial = null,
    exclusive = null,
    ...rest
  } = fields;
  const prices = parse(Prices, { editorial, commercial, exclusive }, 'The price list');
  if (!prices.ok) return prices;
  const topics = parse(AssetTopics, fields.topics, 'topics');
  if (!topics.ok) return topics;
  const fileName = parse(FileName, fields.fileName ?? uploadedName, "The file's name");
  if (!fileName.ok) return fileName;
  return accept({
    ...rest,
    fileName: fileName.value,
    prices: prices.value,
    embargo: fields.embargo ?? null,
  });
}
