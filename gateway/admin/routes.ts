import { accounts } from '../../chaincode/clients/tables';
import {
  MintBody,
  NumberedPageQuery,
  SettingsBody,
  TopicBody,
  TopicsQuery,
} from '../../protocol/http/inputs';
import { MintPage, TopicPage, TopicReply } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import { Mint, Settings } from '../../protocol/trade';
import { permit } from '../auth/caller';
import { signAndCommit } from '../commit/sign-and-commit';
import { ok, route } from '../http/route';
import { feeReply, mintReply, topicReply } from './replies';

export const adminRoutes = [
  route({
    method: 'post',
    path: '/v1/mints',
    summary: 'Mint coins against money received',
    access: { signs: 'coins.mint' },
    body: MintBody,
    statuses: { 201: 'Minted and credited', 200: 'This reference had already minted the same' },
    reply: Mint,
    async handle({ services, caller, body, requestId }) {
      // A refusal is final, so the peer must first have heard of an account made a moment ago.
      await services.reader.find(accounts.at(body.account));
      const minting = intent('coins.mint', body);
      const outcome = await signAndCommit(services, caller.credential, minting, requestId);
      return mintReply(services, unwrap(outcome));
    },
  }),

  route({
    method: 'get',
    path: '/v1/mints',
    summary: 'All mints, oldest first, for admins',
    access: { scope: 'admin' },
    query: NumberedPageQuery,
    reply: MintPage,
    async handle({ services: { reader }, caller, query }) {
      permit(caller, { roles: ['admin'] });
      await reader.catchUp('admin');
      return ok(await reader.query('admin', 'Mints', query));
    },
  }),

  route({
    method: 'get',
    path: '/v1/topics',
    summary: 'The topics, in order',
    access: { scope: null },
    query: TopicsQuery,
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
    async handle({ services, caller, body, requestId }) {
      const adding = intent('topic.add', body);
      return topicReply(
        unwrap(await signAndCommit(services, caller.credential, adding, requestId)),
      );
    },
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
    summary: 'Set the fee',
    access: { signs: 'fee.set' },
    body: SettingsBody,
    reply: Settings,
    async handle({ services, caller, body, requestId }) {
      const setting = intent('fee.set', body);
      const outcome = await signAndCommit(services, caller.credential, setting, requestId);
      return feeReply(services, unwrap(outcome));
    },
  }),
];
