import type { KillResult, VersionResult } from '../../protocol/actions';
import { masked } from '../../protocol/asset';
import { KIB } from '../../protocol/limits';
import { accept, refuse, unwrap } from '../../protocol/refusals';
import { accounts } from '../clients/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import { killAsset } from './changes';
import { killed } from './rules';
import {
  assetsOf,
  killCount,
  notices,
  feedHead,
  feed,
  redactions,
  takedowns,
  versions,
} from './tables';
import { addNextVersion, type Latest, latestOf, latestReads, unchanged } from './versions';

const ASSETS_PER_PART = 100;
const BYTES_PER_PART = 256 * KIB;

export const pull: ActionHandler<'asset.pull'> = {
  reads: ({ input }) => latestReads(input.asset),

  async decide({ account, input }, tx) {
    const latest = await latestOf(tx.state, input.asset);
    if (!latest.ok) return latest;
    if (latest.value.asset.status === 'killed') return killed();
    return accept(await pullAsset(tx, latest.value, input.reason, account));
  },
};

/** Also one that she has withdrawn herself, or she could put it back. */
export async function pullAsset(
  tx: Tx,
  latest: Latest,
  reason: string | null,
  withdrawnBy: string,
): Promise<VersionResult> {
  const { asset } = latest;
  if (asset.status === 'killed' || asset.withdrawnBy !== undefined) return unchanged(asset);
  const changed = { status: 'withdrawn', reason, editedBy: asset.editedBy, withdrawnBy } as const;
  return tellPhotographer(tx, await addNextVersion(tx, 'withdrawn', latest, changed));
}

/** Gives an asset back the status that its photographer had chosen. */
export const restore: ActionHandler<'asset.restore'> = {
  reads: ({ input }) => latestReads(input.asset),

  async decide({ input }, tx) {
    const latest = await latestOf(tx.state, input.asset);
    if (!latest.ok) return latest;
    const { asset } = latest.value;
    if (asset.status === 'killed') return killed();
    if (asset.status === 'available') return accept(unchanged(asset));
    if (asset.withdrawnBy === undefined) {
      return refuse(
        'not_owner',
        `${asset.photographer} withdrew this asset, so it is for her to undo.`,
      );
    }
    let own = asset;
    while (own.withdrawnBy !== undefined) {
      own = await tx.state.require(versions.at(asset.id, own.version - 1));
    }
    const { status } = own;
    const changed = { status, reason: null, editedBy: asset.editedBy, withdrawnBy: undefined };
    const type = status === 'available' ? 'relisted' : 'withdrawn';
    return accept(
      await tellPhotographer(tx, await addNextVersion(tx, type, latest.value, changed)),
    );
  },
};

/** Lists the entry that was just made among the notices. */
async function tellPhotographer({ state }: Tx, made: VersionResult): Promise<VersionResult> {
  const cursor = await state.require(feedHead.at());
  state.put(notices.at(cursor), await state.require(feed.at(cursor)));
  return made;
}

export const takeDown: ActionHandler<'asset.takedown'> = {
  reads: ({ input }) => [killCount.at(), ...latestReads(input.asset)],

  async decide({ account, input }, tx) {
    const latest = await latestOf(tx.state, input.asset);
    return latest.ok
      ? accept(await takeAssetDown(tx, latest.value, input.reason, account))
      : latest;
  },
};

/** Also an asset that is already killed, or a thief could keep the picture by killing it first. */
async function takeAssetDown(
  tx: Tx,
  latest: Latest,
  reason: string,
  admin: string,
): Promise<KillResult> {
  const { id: asset, photographer, redacted } = latest.asset;
  const earlier = await tx.state.get(takedowns.at(asset));
  const first = { asset, photographer, reason, at: tx.now, releasedTo: null, changedAt: tx.now };
  // A repeat leaves any release alone. A redaction replaces the reason, which may quote the text.
  if (!earlier || redacted) tx.state.put(takedowns.at(asset), { ...first, ...earlier, reason });
  return killAsset(tx, latest, reason, admin);
}

export const release: ActionHandler<'asset.release'> = {
  reads: ({ input }) => [takedowns.at(input.asset), accounts.at(input.account)],

  async decide({ input: { asset, account } }, { state, now }) {
    const record = await state.get(takedowns.at(asset));
    if (!record) return refuse('not_found', `No admin has taken ${asset} down. Do that first.`);
    if ((await state.get(accounts.at(account)))?.role !== 'photographer') {
      return refuse('unknown_account', `There is no photographer ${account}. Check the spelling.`);
    }
    const { changedAt, ...takedown } = { ...record, releasedTo: account };
    state.put(takedowns.at(asset), { ...takedown, changedAt: now });
    return accept(takedown);
  },
};

export const redact: ActionHandler<'asset.redact'> = {
  reads: ({ input }) => [killCount.at(), ...latestReads(input.asset)],

  async decide({ account: editedBy, input: { asset: id, reason } }, tx) {
    const found = await latestOf(tx.state, id);
    if (!found.ok) return found;
    const { asset } = found.value;
    const latest = { ...found.value, asset: masked(asset) };
    const made = await takeAssetDown(tx, latest, reason, editedBy);
    tx.state.put(redactions.at(id), id);
    tx.emit({ type: 'asset.redacted', asset: id });
    if (made.created || asset.redacted) return accept(made);
    // It was killed before, and indexes learn of a redaction only from a new entry.
    return accept({
      ...made,
      ...(await addNextVersion(tx, 'killed', latest, { reason, editedBy })),
    });
  },
};

export const retractAll: ActionHandler<'assets.retract'> = {
  reads: ({ input }) => [killCount.at(), accounts.at(input.photographer)],

  async decide({ account, input: { photographer, kill, reason, after } }, tx) {
    const { state } = tx;
    if (!(await state.get(accounts.at(photographer)))) {
      return refuse('unknown_account', `There is no account ${photographer}. Check its spelling.`);
    }
    const budget = state.writtenBytes + BYTES_PER_PART;
    const part = { count: 0, cursor: after, more: false };
    let seen = 0;
    for await (const [, id] of state.scan(assetsOf.range([photographer], { after }))) {
      part.more = seen++ === ASSETS_PER_PART || state.writtenBytes > budget;
      if (part.more) break;
      part.cursor = id;
      if (await state.get(takedowns.at(id))) continue;
      const latest = unwrap(await latestOf(state, id));
      const made = await (kill ? takeAssetDown : pullAsset)(tx, latest, reason, account);
      if (made.created) part.count += 1;
    }
    return accept({ ...part, kill: kill ? ((await state.get(killCount.at())) ?? 0) : 0 });
  },
};
