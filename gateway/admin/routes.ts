import { Reversal } from '../../protocol/accounting';
import { MintParams, MintsQuery, ReasonBody } from '../../protocol/http/desk-inputs';
import { MintBody, SettingsBody, TopicBody, NamesQuery } from '../../protocol/http/inputs';
import { MintPage, TopicPage, TopicReply } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { Mint, Settings } from '../../protocol/trade';
import { permit } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { listMints } from './list-mints';

export const adminRoutes = [
  route({
    method: 'post',
    path: '/v1/mints',
    summary: 'Mint coins against money received',
    access: { signs: 'coins.mint' },
    body: MintBody,
    statuses: { 201: 'Minted and credited', 200: 'This reference had already minted the same' },
    reply: Mint,
    handle: (call) => perform(call, intent('coins.mint', call.body)),
  }),

  route({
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
    method: 'get',
    path: '/v1/mints',
    summary: 'All mints, oldest first, for admins',
    access: { scope: 'admin' },
    query: MintsQuery,
    reply: MintPage,
    async handle({ services: { reader }, caller, query }) {
      permit(caller, { roles: ['admin'] });
      return ok(await listMints(reader, query));
    },
  }),

  route({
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
    method: 'get',
    path: '/v1/settings',
    summary: 'The fee and the terms of each licence',
    access: { scope: null },
    reply: Settings,
    async handle({ services: { reader } }) {
      await reader.catchUp('admin');
      return ok(await reader.query('admin', 'Settings', {}));
    },
  }),

  route({
    method: 'patch',
    path: '/v1/settings',
    summary: 'Set the fee, or with terms.set the terms',
    access: { signs: 'fee.set' },
    body: SettingsBody,
    reply: Settings,
    handle(call) {
      const { feeBasisPoints, terms = {} } = call.body;
      return feeBasisPoints === undefined
        ? perform(call, intent('terms.set', terms))
        : perform(call, intent('fee.set', { feeBasisPoints }));
    },
  }),
];
