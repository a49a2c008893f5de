import type { FeedEntry, FeedPage } from '../protocol/feed';
import { parseFilter } from '../protocol/filter';
import { SubscriptionBody, SubscriptionChanges } from '../protocol/http/feed-inputs';
import { intent, subscriptionIntent } from '../protocol/intents';
import { unwrap } from '../protocol/refusals';
import {
  type Acknowledgement,
  type CountedSubscription,
  type Subscription,
  TypedSubscriptionName,
} from '../protocol/subscription';
import { Acknowledger, acknowledging } from './acknowledger';
import { checked, type Connection } from './connection';
import { liveSteps } from './follow';
import type * as given from './options';
import type { WriteOptions } from './options';
import { entriesOf, latestCursor, pagedSteps, type Source, startingAt } from './reading';

function canonicalName(name: string): string {
  return checked(TypedSubscriptionName, name, 'The name');
}

function pathOf(name: string): string {
  return `/v1/subscriptions/${encodeURIComponent(canonicalName(name))}`;
}

/**
 * Criteria and a cursor that are kept on the ledger, so that any device can carry on. Logins share
 * one cursor, and each named token with the scope `subscribe` has its own.
 */
export class Subscriptions {
  constructor(private readonly connection: Connection) {}

  /** It starts now, unless `after` is a cursor. */
  async create(
    name: string,
    criteria: given.FeedFilter = {},
    { requestId }: WriteOptions = {},
  ): Promise<{ created: boolean; subscription: Subscription }> {
    unwrap(parseFilter(criteria.filter ?? ''));
    const asked = checked(SubscriptionBody, { ...criteria, name });
    const creation = subscriptionIntent(
      asked,
      await startingAt(this.connection, asked.after ?? 'latest')(),
    );
    const { created, reply } = await this.connection.submit(creation, requestId);
    return { created, subscription: reply };
  }

  /** Each with `unread`, which is a lower bound unless `unreadIsExact`. */
  list(): AsyncIterable<CountedSubscription> {
    return this.connection.list('/v1/subscriptions');
  }

  async get(name: string): Promise<CountedSubscription> {
    return this.connection.get(pathOf(name));
  }

  /** Its cursor stays where it is. */
  async change(
    name: string,
    changes: given.CriteriaChanges,
    { requestId }: WriteOptions = {},
  ): Promise<Subscription> {
    unwrap(parseFilter(changes.filter ?? ''));
    const input = { name: canonicalName(name), changes: checked(SubscriptionChanges, changes) };
    return (await this.connection.submit(intent('subscription.change', input), requestId)).reply;
  }

  async delete(name: string, options: WriteOptions = {}): Promise<Subscription> {
    return this.connection.write('subscription.delete', { name: canonicalName(name) }, options);
  }

  /** Moves its cursor forwards, and never back. */
  async acknowledge(
    name: string,
    upTo: number | 'latest',
    options: WriteOptions = {},
  ): Promise<Acknowledgement> {
    const cursor = upTo === 'latest' ? await latestCursor(this.connection) : upTo;
    return this.connection.write(
      'subscription.ack',
      { name: canonicalName(name), cursor },
      options,
    );
  }

  /** One page, by default after the last acknowledgement. It acknowledges nothing. */
  async page(name: string, page: given.Start & { limit?: number } = {}): Promise<FeedPage> {
    return this.connection.get(`${pathOf(name)}/feed`, { ...page });
  }

  /** What is new, acknowledged as the loop finishes it. See {@link given.SubscriptionReading}. */
  read(
    name: string,
    options: given.SubscriptionReading & given.ReadOptions = {},
  ): AsyncIterable<FeedEntry> {
    return this.entries(name, pagedSteps, options);
  }

  /** As `read`, and then each new entry as it comes: once, in order, and through any outage. */
  follow(
    name: string,
    options: given.SubscriptionReading & given.FollowOptions = {},
  ): AsyncIterable<FeedEntry> {
    return this.entries(name, liveSteps, options);
  }

  private async *entries(
    name: string,
    read: typeof liveSteps<FeedEntry>,
    options: given.SubscriptionReading & given.FollowOptions,
  ): AsyncGenerator<FeedEntry, void> {
    const { connection } = this;
    // Acknowledging from elsewhere would pass over the unread entries for good.
    const { after, acknowledge = after === undefined, onOutage } = options;
    const path = pathOf(name);
    const saved: Source['start'] = async (signal) =>
      (await connection.get<Subscription>(path, {}, signal)).cursor;
    const start = after === undefined ? saved : startingAt(connection, after);
    const stepsUntil = (signal?: AbortSignal): ReturnType<typeof read> =>
      read(connection, { path: `${path}/feed`, start }, { ...options, signal });

    const send = (cursor: number): Promise<unknown> => this.acknowledge(name, cursor);
    const steps = acknowledge
      ? acknowledging(new Acknowledger(send, onOutage), stepsUntil, options.signal)
      : stepsUntil(options.signal);
    yield* entriesOf(steps, options);
  }
}
