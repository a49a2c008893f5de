import type { MarketReader } from '../../network/market';
import type { EditResult, KillResult, VersionResult } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { checkClaim } from '../assets/claims';
import { heldAsset, requireAsset, vetTopics } from '../assets/read-assets';
import { created, ok, type Reply } from '../http/route';
import type { Flows } from '../requests/flow';
import { correctionReply } from '../rights/filed';
import type { Services } from '../services';

export async function versionReply(
  { reader }: Services,
  result: VersionResult,
): Promise<Reply<Asset>> {
  return created(await requireAsset(reader, result.asset, result.version), result.created);
}

/** A kill is answered once its refunds are made. */
export async function killReply(services: Services, result: KillResult): Promise<Reply<Asset>> {
  await services.refundRelay.refundThrough(result.kill);
  return versionReply(services, result);
}

export async function findEdit(reader: MarketReader, id: string): Promise<EditRight> {
  await reader.catchUp('photos');
  const edit = await reader.query('photos', 'Edit', { id });
  if (edit) return edit;
  throw new RefusalError('not_found', `There is no edit request ${id}. List them to see.`);
}

async function editReply({ reader }: Services, result: EditResult): Promise<Reply<EditRight>> {
  return ok(await findEdit(reader, result.edit));
}

export const changeFlows = {
  'asset.correct': {
    async vet({ store, reader }, { account, input: { changes, file } }) {
      throwIfRefused(await vetTopics(reader, changes.topics ?? []));
      if (file) throwIfRefused(await checkClaim(store, account, file));
    },
    reply: ({ reader }, result) => correctionReply(reader, result),
  },
  'asset.withdraw': {
    async reply(services, result) {
      const held = result.created ? undefined : await heldAsset(services.reader, result.asset);
      return held ? ok(held) : versionReply(services, result);
    },
  },
  'asset.kill': { reply: killReply },
  'asset.takedown': { reply: killReply },
  'edit.ask': {
    reply: async ({ reader }, result) =>
      created(await findEdit(reader, result.edit), result.created),
  },
  'edit.answer': { reply: editReply },
  'edit.propose': { reply: editReply },
  'edit.decide': { reply: editReply },
} satisfies Flows;
