import { accounts } from '../../chaincode/clients/tables';
import type { MarketReader } from '../../network/market';
import { type Criteria, filterFor } from '../../protocol/feed';
import { valuesNamed } from '../../protocol/filter';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { vetTopics } from '../assets/read-assets';

/** A mistyped topic or name would otherwise be a feed that stays silent for ever. */
export async function vetCriteria(reader: MarketReader, criteria: Criteria): Promise<void> {
  const filter = unwrap(filterFor(criteria));
  throwIfRefused(await vetTopics(reader, valuesNamed(filter, 'topic')));

  const names = valuesNamed(filter, 'photographer');
  const found = await reader.confirmed(
    'clients',
    () => reader.read(names.map((name) => accounts.at(name))),
    (all) => all.every(Boolean),
  );
  const unknown = names.find((_, index) => !found[index]);
  if (unknown === undefined) return;
  throw new RefusalError('unknown_account', `There is no account ${unknown}. Check its spelling.`);
}
