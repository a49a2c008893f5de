import { type FilingResult, type KillResult } from '../../protocol/actions';
import { type Asset, NO_CREDENTIALS } from '../../protocol/asset';
import { type Correction } from '../../protocol/change';
import { type Findings } from '../../protocol/findings';
import { accept, type Outcome, refuse, type Refused } from '../../protocol/refusals';
import { checkTopics } from '../../protocol/topic';
import { topics } from '../admin/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import { type State } from '../runtime/state';
import { addFile, type FileId, ownAssetWith } from './ownership';
import { cancelHold, holdIfAlike } from './review-queue';
import { checkRoom, killed, revise } from './rules';
import { killCount, killedScoops, kills } from './tables';
import {
  addNextVersion,
  checkBasis,
  type Latest,
  latestOf,
  latestReads,
  unchanged,
} from './versions';

export const correct: ActionHandler<'asset.correct'> = {
  reads: ({ input }) => [topics.at(), ...latestReads(input.asset)],
  decide: ({ account, input, found = {} }, tx) => applyCorrection(tx, account, input, found),
};

export async function applyCorrection(
  tx: Tx,
  photographer: string,
  correction: Correction,
  found: Findings,
): Promise<Outcome<FilingResult>> {
  const { asset: id, changes, file, reason, basedOn } = correction;
  const { state } = tx;
  const latest = await latestOf(state, id, photographer);
  if (!latest.ok) return latest;
  const before = latest.value.asset;
  const isNewFile = file !== null && file.sha256 !== before.sha256;
  const credentials = isNewFile ? (found.credentials ?? NO_CREDENTIALS) : before.credentials;
  const revision = revise(before, latest.value.lineage, changes, file && { ...file, credentials });
  if (!revision.ok) return revision;
  const refused =
    checkTopics(changes.topics ?? [], await state.require(topics.at())) ??
    (isNewFile ? await checkReplacement(state, before, { ...file, ...found }) : undefined);
  if (refused) return refused;

  const { type, asset } = revision.value;
  if (type === null) return accept(unchanged(asset));
  const stale = await checkBasis(state, before, basedOn, { ...changes, ...file });
  if (stale) return stale;
  // A customer is credited for as long as the caption is hers.
  const editedBy = asset.caption === before.caption ? before.editedBy : null;
  const next = { ...asset, reason, editedBy, version: before.version + 1 };
  if (file && !latest.value.lineage.files.includes(file.sha256)) {
    const held = await holdIfAlike(tx, { asset: next, correction, found });
    if (held) return held;
    await addFile(state, next, file.sha256, found);
  }
  return accept(await addNextVersion(tx, type, latest.value, next));
}

async function checkReplacement(
  state: State,
  { id, photographer }: Asset,
  file: FileId,
): Promise<Refused | undefined> {
  const own = await ownAssetWith(state, photographer, file);
  if (!own.ok) return own;
  if ((own.value ?? id) === id) return undefined;
  const detail = `You have already published this picture or file, as ${own.value ?? ''}.`;
  return refuse('already_published', detail, { asset: own.value ?? '' });
}

export const withdraw: ActionHandler<'asset.withdraw'> = {
  reads: ({ input }) => latestReads(input.asset),

  async decide({ account, input: { asset: id, reason } }, tx) {
    if (await cancelHold(tx, id, account)) return accept({ created: false, asset: id, version: 1 });
    const latest = await latestOf(tx.state, id, account);
    if (!latest.ok) return latest;
    const { asset } = latest.value;
    if (asset.status === 'killed') return killed();
    if (asset.status === 'withdrawn') return accept(unchanged(asset));
    const changed = { status: 'withdrawn', reason, editedBy: asset.editedBy } as const;
    return accept(await addNextVersion(tx, 'withdrawn', latest.value, changed));
  },
};

export const relist: ActionHandler<'asset.relist'> = {
  reads: ({ input }) => latestReads(input.asset),

  async decide({ account, input }, tx) {
    const latest = await latestOf(tx.state, input.asset, account);
    if (!latest.ok) return latest;
    const { asset, lineage } = latest.value;
    if (asset.status === 'killed') return killed();
    if (asset.status === 'available') return accept(unchanged(asset));
    if (asset.withdrawnBy !== undefined) {
      return refuse(
        'not_owner',
        'An admin took this asset off sale, so only an admin can undo that.',
      );
    }
    const changed = { status: 'available', reason: null, editedBy: asset.editedBy } as const;
    return (
      checkRoom(asset, lineage) ??
      accept(await addNextVersion(tx, 'relisted', latest.value, changed))
    );
  },
};

export const kill: ActionHandler<'asset.kill'> = {
  reads: ({ input }) => [killCount.at(), ...latestReads(input.asset)],

  async decide({ account, input }, tx) {
    const latest = await latestOf(tx.state, input.asset, account);
    return latest.ok ? accept(await killAsset(tx, latest.value, input.reason, null)) : latest;
  },
};

/** Numbers the kill, which is how `trades` knows what it has still to refund. */
export async function killAsset(
  tx: Tx,
  latest: Latest,
  reason: string,
  editedBy: string | null,
): Promise<KillResult> {
  const { asset } = latest;
  const count = (await tx.state.get(killCount.at())) ?? 0;
  // The latest number is at least this asset's own, so relaying up to it finishes its refunds.
  if (asset.status === 'killed') return { ...unchanged(asset), kill: count };

  tx.state.put(killCount.at(), count + 1);
  tx.state.put(kills.at(count + 1), {
    asset: asset.id,
    photographer: asset.photographer,
    at: tx.now,
  });
  if (asset.orderKey) tx.state.put(killedScoops.at(asset.photographer, asset.id), asset.id);
  const made = await addNextVersion(tx, 'killed', latest, { status: 'killed', reason, editedBy });
  return { ...made, kill: count + 1 };
}
