import { throwIfRefused } from '../../protocol/refusals';
import { checkClaim, PLAIN_FILE } from '../assets/claims';
import { killReply, versionReply } from '../changes/flows';
import { created, ok } from '../http/route';
import type { Flows } from '../requests/flow';
import { findReview } from './filed';

export const rightsFlows = {
  'asset.relist': { reply: versionReply },
  'asset.pull': { reply: versionReply },
  'asset.restore': { reply: versionReply },
  'asset.release': { vet: ({ reader }) => reader.catchUp('clients') },
  'asset.redact': {
    async reply(services, result) {
      const reply = await killReply(services, result);
      services.eraser.markDue();
      // If a store is away, the background goes on until it is back.
      await services.eraser.erase().catch(() => undefined);
      return reply;
    },
  },
  'assets.retract': {
    async reply({ refundRelay }, { kill, ...part }) {
      await refundRelay.refundThrough(kill);
      return ok(part);
    },
  },
  'asset.report': {
    reply: async ({ reader }, result) =>
      created(await findReview(reader, result.review), result.created),
  },
  'review.decide': {
    reply: async ({ reader }, result) => ok(await findReview(reader, result.review)),
  },
  'scoop.offer': {
    async vet({ store }, { account, input: { sha256, bytes } }) {
      throwIfRefused(await checkClaim(store, account, { ...PLAIN_FILE, sha256, bytes }));
    },
    reply: versionReply,
  },
} satisfies Flows;
