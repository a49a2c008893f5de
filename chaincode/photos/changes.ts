import type { KillResult } from '../../protocol/actions';
import { accept } from '../../protocol/refusals';
import { checkTopics } from '../../protocol/topic';
import { topics } from '../admin/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import { notePicture } from './pictures';
import { checkFile, killed, revise } from './rules';
import { files, killCount, kills } from './tables';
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

  async decide({ account: photographer, input, picture }, tx) {
    const { asset: id, changes, file, reason, basedOn } = input;
    const { state } = tx;
    const latest = await latestOf(state, id, photographer);
    if (!latest.ok) return latest;
    const revision = revise(latest.value.asset, latest.value.lineage, changes, file);
    if (!revision.ok) return revision;
    const earlier = file ? await state.get(files.at(file.sha256)) : undefined;
    const refused =
      checkTopics(changes.topics ?? [], await state.require(topics.at())) ??
      checkFile(earlier, photographer, id);
    if (refused) return refused;

    const { type, asset } = revision.value;
    if (type === null) return accept(unchanged(asset));
    const before = latest.value.asset;
    const stale = await checkBasis(state, before, basedOn, { ...changes, ...file });
    if (stale) return stale;
    // A customer is credited for as long as the caption is hers.
    const editedBy = asset.caption === before.caption ? before.editedBy : null;
    const made = await addNextVersion(tx, type, latest.value, { ...asset, reason, editedBy });
    if (file && earlier?.asset !== id) {
      state.put(files.at(file.sha256), { asset: id, version: made.version, photographer });
      await notePicture(state, picture, file.sha256);
    }
    return accept(made);
  },
};

export const withdraw: ActionHandler<'asset.withdraw'> = {
  reads: ({ input }) => latestReads(input.asset),

  async decide({ account, input: { asset: id, reason } }, tx) {
    const latest = await latestOf(tx.state, id, account);
    if (!latest.ok) return latest;
    const { asset } = latest.value;
    if (asset.status === 'killed') return killed();
    if (asset.status === 'withdrawn') return accept(unchanged(asset));
    const changed = { status: 'withdrawn', reason, editedBy: asset.editedBy } as const;
    return accept(await addNextVersion(tx, 'withdrawn', latest.value, changed));
  },
};

export const kill: ActionHandler<'asset.kill'> = {
  reads: ({ input }) => [killCount.at(), ...latestReads(input.asset)],

  async decide({ account, input }, tx) {
    const latest = await latestOf(tx.state, input.asset, account);
    return latest.ok ? accept(await killAsset(tx, latest.value, input.reason, null)) : latest;
  },
};

export const takeDown: ActionHandler<'asset.takedown'> = {
  reads: ({ input }) => [killCount.at(), ...latestReads(input.asset)],

  async decide({ account, input }, tx) {
    const { state } = tx;
    const latest = await latestOf(state, input.asset);
    if (!latest.ok) return latest;

    // Also for an asset that is already killed, or a thief could keep the bytes by killing it first.
    const refs = latest.value.lineage.files.map((sha256) => files.at(sha256));
    await state.load(refs);
    for (const ref of refs) {
      const record = await state.require(ref);
      if (record.asset === input.asset) state.put(ref, { ...record, freed: true });
    }
    return accept(await killAsset(tx, latest.value, input.reason, account));
  },
};

/** Numbers the kill, which is how `trades` knows what it has still to refund. */
async function killAsset(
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
  const made = await addNextVersion(tx, 'killed', latest, { status: 'killed', reason, editedBy });
  return { ...made, kill: count + 1 };
}
