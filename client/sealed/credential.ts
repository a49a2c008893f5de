import { type Credential, hasEnded } from '../../confidential/sealed/letters';
import { parseFilter, valuesNamed } from '../../protocol/filter';
import { DayOrInstant } from '../../protocol/http/inputs';
import type { TopicReply } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { checkTopics, withAncestors } from '../../protocol/topic';
import { checked, type Connection } from '../connection';

/** Dates are days or RFC 3339 times, and `to` is exclusive. `null` sets no bound. */
export interface CredentialTerms {
  filter?: string | undefined;
  from?: string | null | undefined;
  to?: string | null | undefined;
}

export const EVERYTHING: Credential = { filter: '', from: null, to: null };

/** What is given wins over `base`. */
export async function credentialFrom(
  given: CredentialTerms,
  base: Credential,
  connection: Connection | undefined,
): Promise<Credential> {
  const { filter = base.filter, from = base.from, to = base.to } = given;
  const topics = valuesNamed(unwrap(parseFilter(filter)), 'topic');
  const credential = {
    filter: filter.trim(),
    from: checked(DayOrInstant.nullable(), from, 'The start date'),
    to: checked(DayOrInstant.nullable(), to, 'The end date'),
  };
  const isPast = hasEnded(credential, new Date().toISOString());
  if (isPast || (credential.from !== null && hasEnded(credential, credential.from))) {
    const fault = isPast ? 'has passed' : 'is not after the start';
    const detail = `The dates leave no time to read in: their end, ${credential.to}, ${fault}.`;
    throw new RefusalError('invalid_input', detail);
  }
  await requireTopics(connection, topics, withAncestors);
  return credential;
}

/** Fetches the whole list, since asking for some would tell the gateway which. */
export async function requireTopics(
  connection: Connection | undefined,
  wanted: readonly string[],
  widen: (known: string[]) => string[] = (known) => known,
): Promise<void> {
  if (!connection) return;
  const known: string[] = [];
  const listed = connection.list<TopicReply>('/v1/topics', { limit: LIMITS.pageItems });
  for await (const { name } of listed) known.push(name);
  throwIfRefused(checkTopics(wanted, widen(known)));
}
