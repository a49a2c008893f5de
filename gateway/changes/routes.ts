import { z } from 'zod';
import { type Action, ACTIONS, type Replies } from '../../protocol/actions';
import { Asset } from '../../protocol/asset';
import { type AssetChanges, Notice } from '../../protocol/change';
import { changeIntent } from '../../protocol/change-intent';
import { defined } from '../../protocol/defined';
import { FeedEntry } from '../../protocol/feed';
import { shortId } from '../../protocol/hashing';
import {
  type AssetChange,
  CorrectionFields,
  ManyChangesBody,
  ReasonBody,
  StoredCorrectionBody,
  WithdrawalBody,
} from '../../protocol/http/desk-inputs';
import { ReadingQuery } from '../../protocol/http/feed-inputs';
import { BatchAnswers, FiledAsset, pageOf, Refundable } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { Ninjs } from '../../protocol/ninjs';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { Count } from '../../protocol/scalars';
import { requireAsset, vetTopics } from '../assets/read-assets';
import { AssetParams } from '../assets/read-routes';
import { receiveForm } from '../assets/receive-form';
import { acceptFile, inspectFile } from '../assets/uploads';
import { maySee, permit, rateBucket, type Signer } from '../auth/caller';
import { deliver } from '../feed/deliver';
import { type Call, ok, type Reply, route } from '../http/route';
import { answerEach } from '../requests/answer-each';
import { isAnswered, perform } from '../requests/perform';
import { withWarnings } from '../rights/filed';
import type { Services } from '../services';
import { refundable } from './refundable';

/** 200 whether or not a version was made: the asset at this address was there already. */
async function change<A extends Action>(
  ...args: Parameters<typeof perform<A>>
): Promise<Reply<Replies[A]>> {
  return ok((await perform(...args)).body);
}

function changeAsCaller(
  call: { services: Services; caller: Signer; requestId: string },
  asked: AssetChange,
): Promise<Reply<Asset>> {
  return change(call, changeIntent(asked, call.caller.account.role === 'admin'));
}

/** The new file's own text is not applied: it would undo corrections made since it was captioned. */
async function replaceFile(
  call: Call<{ signs: 'asset.correct' }, { id: string }, unknown, unknown>,
): Promise<Reply<Replies['asset.correct']>> {
  const { services, caller, params } = call;
  permit(caller, ACTIONS['asset.correct']);
  const asset = await requireAsset(services.reader, params.id);
  if (asset.photographer !== caller.account.name) {
    throw new RefusalError('not_owner', `Only ${asset.photographer} can change ${asset.id}.`);
  }
  const { correction, warnings } = await services.spool.withFolder(async (folder) => {
    const form = await receiveForm(call, folder, CorrectionFields);
    const { editorial, commercial, exclusive, reason = null, basedOn, ...rest } = form.fields;
    const { gps = 'remove', ...fields } = rest;
    throwIfRefused(await vetTopics(services.reader, fields.topics ?? []));
    const prices = defined({ editorial, commercial, exclusive });
    const changes: AssetChanges = { fileName: form.fileName, ...defined(fields), prices };
    const { kind } = asset;
    const take = (await isAnswered(call)) ? inspectFile : acceptFile;
    const upload = await take(services, asset.photographer, form.file, { ...fields, kind, gps });
    return {
      ...upload,
      correction: { asset: asset.id, changes, file: upload.file, reason, basedOn },
    };
  });
  const { body } = await change(call, intent('asset.correct', correction));
  return ok(withWarnings(body, warnings));
}

export const changeRoutes = [
  route({
    operationId: 'correctAsset',
    method: 'patch',
    path: '/v1/assets/:id',
    summary: 'Correct an asset, change its prices or replace its file, as a new version',
    description:
      "Fields that are left out stay, and `null` clears one. A new file's own text is not " +
      'applied. If nothing changes, no version is made.',
    access: { signs: 'asset.correct' },
    params: AssetParams,
    body: StoredCorrectionBody.optional(),
    form: CorrectionFields,
    reply: FiledAsset,
    handle(call) {
      if (call.req.is('multipart')) return replaceFile(call);
      const { reason = null, basedOn, file = null, ...changes } = call.body ?? {};
      const correction = { asset: call.params.id, changes, file, reason, basedOn };
      return change(call, intent('asset.correct', correction));
    },
  }),

  route({
    operationId: 'withdrawAsset',
    method: 'post',
    path: '/v1/assets/:id/withdraw',
    summary: 'Stop selling an asset. Its licences stand. An admin signs asset.pull.',
    access: { signs: 'asset.withdraw' },
    params: AssetParams,
    body: WithdrawalBody,
    reply: Asset,
    handle: (call) =>
      changeAsCaller(call, { action: 'withdraw', asset: call.params.id, ...call.body }),
  }),

  route({
    operationId: 'relistAsset',
    method: 'post',
    path: '/v1/assets/:id/relist',
    summary: "Undo a withdrawal. An admin signs asset.restore, to undo an admin's.",
    access: { signs: 'asset.relist' },
    params: AssetParams,
    reply: Asset,
    handle(call) {
      const action = call.caller.account.role === 'admin' ? 'asset.restore' : 'asset.relist';
      return change(call, intent(action, { asset: call.params.id }));
    },
  }),

  route({
    operationId: 'getRefundable',
    method: 'get',
    path: '/v1/assets/:id/refundable',
    summary: 'What a kill would refund now, for the photographer or an admin',
    access: { scope: 'read' },
    params: AssetParams,
    reply: Refundable,
    async handle({ services: { reader }, caller, params: { id } }) {
      const { photographer } = await requireAsset(reader, id);
      if (maySee(caller, [photographer])) return ok(await refundable(reader, id));
      throw new RefusalError('not_owner', `Only ${photographer} can see what ${id} has sold.`);
    },
  }),

  route({
    operationId: 'killAsset',
    method: 'post',
    path: '/v1/assets/:id/kill',
    summary: 'Kill an asset for good and refund its licences. An admin signs asset.takedown.',
    description: 'It answers once the refunds are made, or recorded as debts.',
    access: { signs: 'asset.kill' },
    params: AssetParams,
    body: ReasonBody,
    reply: Asset,
    handle: (call) => changeAsCaller(call, { action: 'kill', asset: call.params.id, ...call.body }),
  }),

  route({
    operationId: 'changeAssets',
    method: 'post',
    path: '/v1/changes',
    summary: 'Correct, withdraw or kill many assets, in shared transactions',
    description:
      'They take effect in no set order, and each alone. `answers` has, in their order, the ' +
      "status and body that each change's own route would have given. Each counts against the " +
      "account's rate.",
    access: { signs: 'asset.correct' },
    body: ManyChangesBody,
    reply: BatchAnswers,
    handle(call) {
      const { caller } = call;
      permit(caller, ACTIONS[caller.account.role === 'admin' ? 'asset.takedown' : 'asset.correct']);
      return answerEach(call, call.body.changes, (services, asked, index) => {
        if (index > 0) services.rateLimits.count('account', rateBucket(caller));
        const requestId = shortId('change', call.requestId, String(index));
        return changeAsCaller({ services, caller, requestId }, asked);
      });
    },
  }),

  route({
    operationId: 'readNotices',
    method: 'get',
    path: '/v1/notices',
    summary:
      "Corrections and kills of what the caller has licensed, and admins' changes to her assets",
    description:
      'Just after a change it needs the ledger to take a write, and is 503 if it cannot.',
    access: { scope: 'read' },
    query: ReadingQuery,
    reply: pageOf(z.union([Notice, FeedEntry, Ninjs]), Count),
    streams: true,
    handle: (call) =>
      deliver(call, { source: call.services.notices.source(call.caller.account.name) }),
  }),
];
