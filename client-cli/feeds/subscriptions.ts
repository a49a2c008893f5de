import type { CountedSubscription, Subscription } from '../../client';
import { defined } from '../../protocol/defined';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession, sendOnce, sendSetting } from '../shared/session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { oneLine, shellWord } from '../terminal/safe-text';
import { number } from '../terminal/units';
import {
  changesFrom,
  criteriaFrom,
  type CriteriaOptions,
  cursorArgument,
  hasCriteria,
  nameArgument,
} from './criteria';

export async function subscribe(
  options: CriteriaOptions & { after?: string },
  given: string,
): Promise<void> {
  const name = nameArgument(given);
  const criteria = defined({ ...criteriaFrom(options), after: cursorArgument(options.after) });
  const session = await openSession(options);
  const { created, subscription } = await sendOnce(session, ['subscribe', name, criteria], (once) =>
    session.client.subscriptions.create(name, criteria, once),
  );
  const what = `"${name}", after #${subscription.cursor}: ${criteriaSummary(subscription)}`;
  const text = `${created ? 'Subscribed' : 'Already subscribed'} as ${what}`;
  printResult(options, subscription, { text, style: 'good' });
  if (!created && options.after !== undefined) note('It keeps its cursor, so --after did nothing.');
  if (!options.json) note(`To read it: hyperpubsub feed ${shellWord(name)} --follow`);
}

export async function list(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const count = await printTable(options, client.subscriptions.list(), [
    { head: 'Name', cell: ({ name }) => name },
    { head: 'New', cell: unreadCount, align: 'right' },
    { head: 'Cursor', cell: ({ cursor }) => String(cursor), align: 'right' },
    { head: 'Asks for', cell: criteriaSummary },
  ]);
  if (count === 0 && !options.json) {
    note('No subscriptions. To make one: hyperpubsub subscribe NAME --topic sport');
  }
}

export async function change(options: CriteriaOptions, given: string): Promise<void> {
  const name = nameArgument(given);
  if (!hasCriteria(options)) {
    throw new UsageError(
      'Give what is to change: --topic, --words, --photographer, --event or --filter.',
    );
  }
  const changes = defined(changesFrom(options));
  const session = await openSession(options);
  const changed = await sendSetting(session, ['subscriptions change', name, changes], (once) =>
    session.client.subscriptions.change(name, changes, once),
  );
  const text = `"${name}" now asks for: ${criteriaSummary(changed)}`;
  const caveat =
    'Kills of photos that only the old criteria matched will not come here. "notices" has those that you licensed.';
  printResult(options, changed, { text, style: 'good' }, caveat);
}

export async function remove(options: GlobalOptions, given: string): Promise<void> {
  const name = nameArgument(given);
  const session = await openSession(options);
  const deleted = await sendOnce(session, ['subscriptions delete', name], (once) =>
    session.client.subscriptions.delete(name, once),
  );
  const text = `Deleted "${name}", which had reached #${deleted.cursor}.`;
  printResult(options, deleted, { text, style: 'good' });
}

/** No request id is saved, since acknowledging twice does no harm. */
export async function acknowledge(
  options: GlobalOptions,
  given: string,
  upTo: string,
): Promise<void> {
  const name = nameArgument(given);
  const cursor = cursorArgument(upTo, 'CURSOR') ?? 0;
  const { client } = await openSession(options);
  const reached = await client.subscriptions.acknowledge(name, cursor);
  const text = `"${name}" is read up to #${reached.cursor}.`;
  printResult(options, reached, { text, style: 'good' });
}

function criteriaSummary({ topics, q, photographer, event, filter }: Subscription): string {
  const parts = [
    topics.length > 0 && `topic ${topics.join(' or ')}`,
    q && `words ${q}`,
    photographer && `by ${photographer}`,
    event && `event ${event}`,
    filter && `filter ${filter}`,
  ];
  return oneLine(parts.filter(Boolean).join(' · ')) || 'everything';
}

function unreadCount({ unread, unreadIsExact }: CountedSubscription): string {
  return number(unread) + (unreadIsExact ? '' : '+');
}
