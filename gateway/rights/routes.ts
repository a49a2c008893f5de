import { z } from 'zod';
import { Asset } from '../../protocol/asset';
import {
  ReasonBody,
  ReleaseBody,
  RetractionBody,
  ReviewParams,
  ReviewsQuery,
  VerdictBody,
} from '../../protocol/http/desk-inputs';
import { PageQuery } from '../../protocol/http/inputs';
import { pageOf } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { Review, Takedown } from '../../protocol/review';
import { Count, ShortId, TypedAccountName } from '../../protocol/scalars';
import { LostBlobError } from '../../store/object-store';
import { previewOf } from '../assets/previews';
import { markSold, requireAsset } from '../assets/read-assets';
import { AssetParams } from '../assets/read-routes';
import { ADMINS, type Caller, maySee } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import { findReview } from './filed';

const AccountParams = z.object({ name: TypedAccountName });
const IdPageQuery = PageQuery.extend({ after: z.union([ShortId, z.literal('')]).optional() });

/** A report is its reporter's. Its photographer hears only of what an admin then does. */
async function readableReview({ reader }: Services, caller: Caller, id: number): Promise<Review> {
  const review = await findReview(reader, id);
  if (maySee(caller, [review.reporter ?? review.photographer])) return review;
  throw new RefusalError('not_found', `${caller.account.name} has no review ${id}.`);
}

export const rightsRoutes = [
  route({
    operationId: 'reportAsset',
    method: 'post',
    path: '/v1/assets/:id/report',
    summary: 'Ask the admins to look at an asset',
    access: { signs: 'asset.report' },
    params: AssetParams,
    body: ReasonBody,
    statuses: { 201: 'Reported', 200: "The caller's earlier report, which is still open" },
    reply: Review,
    handle: (call) =>
      perform(call, intent('asset.report', { asset: call.params.id, ...call.body })),
  }),

  route({
    operationId: 'listReviews',
    method: 'get',
    path: '/v1/reviews',
    summary: "The caller's reports and look-alikes, oldest first. An admin gets everybody's.",
    access: { scope: 'read' },
    query: ReviewsQuery,
    reply: pageOf(Review, Count),
    async handle({ services: { reader }, caller, query: { status, ...page } }) {
      await reader.catchUp('photos');
      const account = maySee(caller, []) ? undefined : caller.account.name;
      return ok(
        await reader.query('photos', 'Reviews', { account, open: status === 'open', ...page }),
      );
    },
  }),

  route({
    operationId: 'getReview',
    method: 'get',
    path: '/v1/reviews/:id',
    summary: 'A report or a look-alike',
    access: { scope: 'read' },
    params: ReviewParams,
    reply: Review,
    handle: async ({ services, caller, params }) =>
      ok(await readableReview(services, caller, params.id)),
  }),

  route({
    operationId: 'getReviewPreview',
    method: 'get',
    path: '/v1/reviews/:id/preview',
    summary: 'For admins: the picture in question or the one that it resembles, even if killed',
    access: ADMINS,
    params: ReviewParams,
    query: z.strictObject({ of: z.enum(['asset', 'resembles']).default('asset') }),
    reply: 'image/jpeg',
    async handle({ services, params, query, res }) {
      const { reader } = services;
      const { held, resembles, asset: id } = await findReview(reader, params.id);
      const asset =
        query.of === 'asset'
          ? (held ?? (await requireAsset(reader, id)))
          : resembles && (await requireAsset(reader, resembles.asset, resembles.version));
      if (!asset || asset.redacted)
        throw new RefusalError('not_found', 'There is no such picture.');
      // A plain file that is a picture has no preview for buyers, but the admin must see it.
      const kind = asset.cover === null ? 'photo' : asset.kind;
      const jpeg = await previewOf(services, { ...asset, kind }, 'preview').catch(
        async (error: unknown) => {
          if (error instanceof LostBlobError) throw await services.lostOriginals.refusalFor(error);
          if (asset.kind === 'photo' || !(error instanceof RefusalError)) throw error;
          throw new RefusalError('not_found', 'This file is no picture that can be shown.');
        },
      );
      res.type('image/jpeg').send(jpeg);
      return undefined;
    },
  }),

  route({
    operationId: 'decideReview',
    method: 'post',
    path: '/v1/reviews/:id/decision',
    summary: 'Allow a picture, or refuse it. One that is published then goes off sale.',
    access: { signs: 'review.decide' },
    params: ReviewParams,
    body: VerdictBody,
    reply: Review,
    handle(call) {
      const { allow, reason = null } = call.body;
      return perform(call, intent('review.decide', { review: call.params.id, allow, reason }));
    },
  }),

  route({
    operationId: 'releaseAsset',
    method: 'post',
    path: '/v1/assets/:id/release',
    summary: 'Let its true owner publish a picture that was taken down',
    access: { signs: 'asset.release' },
    params: AssetParams,
    body: ReleaseBody,
    reply: Takedown,
    handle: (call) =>
      perform(call, intent('asset.release', { asset: call.params.id, ...call.body })),
  }),

  route({
    operationId: 'redactAsset',
    method: 'post',
    path: '/v1/assets/:id/redact',
    summary: 'Take an asset down, hide its text in every version, and delete its files',
    description: "The ledger's blocks and the terms in receipts keep what they have.",
    access: { signs: 'asset.redact' },
    params: AssetParams,
    body: ReasonBody,
    reply: Asset,
    async handle(call) {
      const redaction = intent('asset.redact', { asset: call.params.id, ...call.body });
      return ok((await perform(call, redaction)).body);
    },
  }),

  route({
    operationId: 'listAccountAssets',
    method: 'get',
    path: '/v1/accounts/:name/assets',
    summary: "All of an account's assets, scoops and killed ones too, for itself or an admin",
    access: { scope: 'read' },
    params: AccountParams,
    query: IdPageQuery,
    reply: pageOf(Asset, z.string()),
    async handle({ services: { reader }, caller, params: { name: photographer }, query }) {
      if (!maySee(caller, [photographer])) {
        throw new RefusalError('not_owner', `Only ${photographer} or an admin can list these.`);
      }
      await reader.catchUp('photos');
      const page = await reader.query('photos', 'AssetsOf', { photographer, ...query });
      return ok({ ...page, items: await markSold(reader, page.items) });
    },
  }),

  route({
    operationId: 'retractAssets',
    method: 'post',
    path: '/v1/accounts/:name/assets/retract',
    summary: "Take an account's assets off sale, or down",
    description: 'One call does up to 100. While there is `more`, call again with its cursor.',
    access: { signs: 'assets.retract' },
    params: AccountParams,
    body: RetractionBody,
    reply: z.object({ count: Count, cursor: z.string(), more: z.boolean() }),
    handle(call) {
      const { after = '', ...how } = call.body;
      const input = { photographer: call.params.name, ...how, after };
      return perform(call, intent('assets.retract', input));
    },
  }),

  route({
    operationId: 'listKilledScoops',
    method: 'get',
    path: '/v1/accounts/:name/killed-scoops',
    summary: "A publisher's scoops that were killed, for her members to compare with theirs",
    access: { scope: 'read' },
    params: AccountParams,
    query: IdPageQuery,
    reply: pageOf(Asset, z.string()),
    async handle({ services: { reader }, params: { name: photographer }, query }) {
      await reader.catchUp('photos');
      const asked = { photographer, killedScoops: true, ...query };
      return ok(await reader.query('photos', 'AssetsOf', asked));
    },
  }),
];
