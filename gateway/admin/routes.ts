import type { z } from 'zod';
import { referenceRef } from '../../chaincode/admin/actions';
import { reversals } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { Reversal } from '../../protocol/accounting';
import { MintParams, MintsQuery, ReasonBody } from '../../protocol/http/desk-inputs';
import { MintBody, SettingsBody, TopicBody, NamesQuery } from '../../protocol/http/inputs';
import {
  type ListedMint,
  MintPage,
  type Page,
  TopicPage,
  TopicReply,
} from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { hasParts } from '../../protocol/text';
import { Mint, Settings } from '../../protocol/trade';
import { ADMINS } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';

export const adminRoutes = [
  route({
    operationId: 'mint',
    method: 'post',
    path: '/v1/mints',
    summary: 'Mint coins against money received',
    description:
      'A reference mints once, even without an `Idempotency-Key`. With other details it is ' +
      'refused as `reference_used`.',
    access: { signs: 'coins.mint' },
    body: MintBody,
    statuses: { 201: 'Minted and credited', 200: 'This reference had already minted the same' },
    reply: Mint,
    handle: (call) => perform(call, intent('coins.mint', call.body)),
  }),

  route({
    operationId: 'reverseMint',
    method: 'post',
    path: '/v1/mints/:id/reverse',
    summary: 'Take back a mint whose coins are unspent, and free its reference',
    access: { signs: 'mint.reverse' },
    params: MintParams,
    body: ReasonBody,
    statuses: { 201: 'Reversed', 200: 'It had been reversed already' },
    reply: Reversal,
    handle: (call) => perform(call, intent('mint.reverse', { mint: call.params.id, ...call.body })),
  }),

  route({
    operationId: 'listMints',
    method: 'get',
    path: '/v1/mints',
    summary: 'All mints, oldest first',
    access: ADMINS,
    query: MintsQuery,
    reply: MintPage,
    async handle({ services: { reader }, query }) {
      return ok(await listMints(reader, query));
    },
  }),

  route({
    operationId: 'listTopics',
    method: 'get',
    path: '/v1/topics',
    summary: 'The topics, in order',
    access: { scope: null },
    query: NamesQuery,
    reply: TopicPage,
    async handle({ services: { reader }, query: { after = '', limit } }) {
      await reader.catchUp('admin');
      const rest = (await reader.query('admin', 'Topics', {})).filter((name) => name > after);
      const items = rest.slice(0, limit).map((name) => ({ name }));
      return ok({ items, cursor: items.at(-1)?.name ?? after, more: rest.length > limit });
    },
  }),

  route({
    operationId: 'addTopic',
    method: 'post',
    path: '/v1/topics',
    summary: 'Add a topic, and any ancestors that it lacks',
    access: { signs: 'topic.add' },
    body: TopicBody,
    statuses: { 201: 'Added', 200: 'It was there already' },
    reply: TopicReply,
    handle: (call) => perform(call, intent('topic.add', call.body)),
  }),

  route({
    operationId: 'getSettings',
    method: 'get',
    path: '/v1/settings',
    summary: "The fee, a coin's worth and the terms of each licence",
    access: { scope: null },
    reply: Settings,
    async handle({ services: { reader } }) {
      await reader.catchUp('admin');
      return ok(await reader.query('admin', 'Settings', {}));
    },
  }),

  route({
    operationId: 'changeSettings',
    method: 'patch',
    path: '/v1/settings',
    summary: "Set the fee, or with terms.set the terms, or with coin.set a coin's worth",
    access: { signs: 'fee.set' },
    body: SettingsBody,
    reply: Settings,
    handle(call) {
      const { feeBasisPoints, terms, coin, basedOn } = call.body;
      if (coin) return perform(call, intent('coin.set', coin));
      return feeBasisPoints === undefined
        ? perform(call, intent('terms.set', { ...terms, basedOn }))
        : perform(call, intent('fee.set', { feeBasisPoints, basedOn }));
    },
  }),
];

export async function listMints(
  reader: MarketReader,
  { reference, q = '', ...query }: z.infer<typeof MintsQuery>,
): Promise<Page<ListedMint, number>> {
  await Promise.all([reader.catchUp('admin'), reader.catchUp('trades')]);
  const use = reference === undefined ? undefined : await reader.get(referenceRef(reference));
  const { after = 0 } = query;
  if (reference !== undefined && (use?.mint ?? 0) <= after) {
    return { items: [], cursor: after, more: false };
  }
  const page = await reader.query(
    'admin',
    'Mints',
    use ? { after: use.mint - 1, limit: 1 } : query,
  );
  const found = page.items.filter((mint) => hasParts(q, [mint.id, mint.account, mint.reference]));
  const undone = await reader.read(found.map((mint) => reversals.at(mint.number)));
  const items = found.map((mint, index) => ({ ...mint, reversal: undone[index] ?? null }));
  return { items, cursor: page.cursor, more: page.more && !use };
}
