import { cursorRefs, withCursor } from '../../chaincode/clients/cursors';
import { unknownSubscription } from '../../chaincode/clients/subscriptions';
import { subscriptions } from '../../chaincode/clients/tables';
import type { MarketReader } from '../../network/market';
import {
  AcknowledgementBody,
  ReadingQuery,
  SubscriptionBody,
  SubscriptionChangeBody,
  SubscriptionParams,
} from '../../protocol/http/feed-inputs';
import { NamesQuery } from '../../protocol/http/inputs';
import { SubscriptionPage } from '../../protocol/http/replies';
import { intent, subscriptionIntent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import {
  Acknowledgement,
  CountedSubscription,
  criteriaOf,
  Subscription,
} from '../../protocol/subscription';
import type { Caller } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { deliver } from './deliver';
import { feedHead } from './head';
import { EntryPage } from './routes';

async function asSeenBy(
  reader: MarketReader,
  { account, key }: Caller,
  saved: Subscription,
): Promise<Subscription> {
  return withCursor(saved, await reader.read(cursorRefs(account.name, saved, key)));
}

/** With the caller's last acknowledgement, whichever gateway took it. */
async function requireSubscription(
  reader: MarketReader,
  caller: Caller,
  name: string,
): Promise<Subscription> {
  await reader.catchUp('clients');
  const saved = await reader.get(subscriptions.at(caller.account.name, name));
  return asSeenBy(reader, caller, saved ?? unwrap<Subscription>(unknownSubscription(name)));
}

const ONE = { path: '/v1/subscriptions/:name', params: SubscriptionParams };

export const subscriptionRoutes = [
  route({
    operationId: 'subscribe',
    method: 'post',
    path: '/v1/subscriptions',
    summary: 'Save a filter and a cursor under a name',
    access: { signs: 'subscription.create' },
    body: SubscriptionBody,
    statuses: { 201: 'The subscription', 200: 'It was there already, with these criteria' },
    reply: Subscription,
    handle: async (call) =>
      perform(call, subscriptionIntent(call.body, await feedHead(call.services.reader))),
  }),

  route({
    operationId: 'listSubscriptions',
    method: 'get',
    path: '/v1/subscriptions',
    summary: "The caller's subscriptions, each with a count of what is new",
    access: { scope: 'read' },
    query: NamesQuery,
    reply: SubscriptionPage,
    async handle({ services: { reader, unread }, caller, query }) {
      await reader.catchUp('clients');
      const account = caller.account.name;
      const page = await reader.query('clients', 'Subscriptions', { account, ...query });
      const own = await Promise.all(page.items.map((saved) => asSeenBy(reader, caller, saved)));
      return ok({ ...page, items: await unread.count(own) });
    },
  }),

  route({
    operationId: 'getSubscription',
    ...ONE,
    method: 'get',
    summary: 'A subscription, with a count of what is new',
    access: { scope: 'read' },
    reply: CountedSubscription,
    async handle({ services: { reader, unread }, caller, params }) {
      const [counted] = await unread.count([
        await requireSubscription(reader, caller, params.name),
      ]);
      return counted && ok(counted);
    },
  }),

  route({
    operationId: 'changeSubscription',
    ...ONE,
    method: 'patch',
    summary: 'Change what a subscription asks for. Its cursor stays.',
    access: { signs: 'subscription.change' },
    body: SubscriptionChangeBody,
    reply: Subscription,
    handle(call) {
      const { basedOn, ...changes } = call.body;
      return perform(call, intent('subscription.change', { ...call.params, changes, basedOn }));
    },
  }),

  route({
    operationId: 'deleteSubscription',
    ...ONE,
    method: 'delete',
    summary: 'Delete a subscription',
    access: { signs: 'subscription.delete' },
    reply: Subscription,
    handle: (call) => perform(call, intent('subscription.delete', call.params)),
  }),

  route({
    operationId: 'readSubscription',
    method: 'get',
    path: '/v1/subscriptions/:name/feed',
    summary: 'What has happened since the last acknowledgement. Reading moves nothing.',
    access: { scope: 'read' },
    params: SubscriptionParams,
    query: ReadingQuery,
    reply: EntryPage,
    streams: true,
    async handle(call) {
      const { reader, liveFeed } = call.services;
      const subscription = await requireSubscription(reader, call.caller, call.params.name);
      return deliver(call, { source: liveFeed.source(criteriaOf(subscription)), subscription });
    },
  }),

  route({
    operationId: 'acknowledge',
    method: 'post',
    path: '/v1/subscriptions/:name/ack',
    summary: "Move a subscription's cursor forwards",
    description:
      "It never moves back. A cursor past the feed's end is refused as `cursor_ahead`. A named " +
      "token moves only its own cursor, and a login or first key the account's.",
    access: { signs: 'subscription.ack' },
    params: SubscriptionParams,
    body: AcknowledgementBody,
    reply: Acknowledgement,
    handle: (call) => perform(call, intent('subscription.ack', { ...call.params, ...call.body })),
  }),
];
