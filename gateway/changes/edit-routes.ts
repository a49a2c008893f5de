import { z } from 'zod';
import { EditRight } from '../../protocol/change';
import {
  DecisionBody,
  EditAnswerBody,
  EditRequestBody,
  ProposalBody,
} from '../../protocol/http/desk-inputs';
import { PageQuery } from '../../protocol/http/inputs';
import { EditPage } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { findEdit } from './flows';

const params = z.object({ id: ShortId });

export const editRoutes = [
  route({
    operationId: 'listEdits',
    method: 'get',
    path: '/v1/edits',
    summary: 'The edit rights that the caller has asked for, or has been asked for',
    access: { scope: 'read' },
    query: PageQuery,
    reply: EditPage,
    async handle({ services: { reader }, caller, query }) {
      await reader.catchUp('photos');
      return ok(await reader.query('photos', 'Edits', { account: caller.account.name, ...query }));
    },
  }),

  route({
    operationId: 'getEdit',
    method: 'get',
    path: '/v1/edits/:id',
    summary: 'An edit right, for its two parties',
    access: { scope: 'read' },
    params,
    reply: EditRight,
    async handle({ services, caller: { account }, params: { id } }) {
      const edit = await findEdit(services.reader, id);
      if ([edit.customer, edit.photographer].includes(account.name)) return ok(edit);
      throw new RefusalError('not_found', `${account.name} has no edit request ${id}.`);
    },
  }),

  route({
    operationId: 'askToEdit',
    method: 'post',
    path: '/v1/edits',
    summary: "Ask for the right to edit an asset's caption",
    access: { signs: 'edit.ask' },
    body: EditRequestBody,
    statuses: { 201: 'Asked', 200: 'It was already asked for or granted' },
    reply: EditRight,
    handle: (call) => perform(call, intent('edit.ask', { note: null, ...call.body })),
  }),

  route({
    operationId: 'answerEdit',
    method: 'post',
    path: '/v1/edits/:id/answer',
    summary: 'Grant the right, or decline it or take it back',
    access: { signs: 'edit.answer' },
    params,
    body: EditAnswerBody,
    reply: EditRight,
    handle: (call) => perform(call, intent('edit.answer', { edit: call.params.id, ...call.body })),
  }),

  route({
    operationId: 'proposeCaption',
    method: 'post',
    path: '/v1/edits/:id/proposal',
    summary: 'Propose a caption',
    access: { signs: 'edit.propose' },
    params,
    body: ProposalBody,
    reply: EditRight,
    handle: (call) =>
      perform(call, intent('edit.propose', { edit: call.params.id, note: null, ...call.body })),
  }),

  route({
    operationId: 'decideProposal',
    method: 'post',
    path: '/v1/edits/:id/decision',
    summary: 'Approve a proposal, which makes it a version, or reject it',
    access: { signs: 'edit.decide' },
    params,
    body: DecisionBody,
    reply: EditRight,
    handle: (call) => perform(call, intent('edit.decide', { edit: call.params.id, ...call.body })),
  }),
];
