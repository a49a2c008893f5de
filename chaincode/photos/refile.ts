import type { FilingResult } from '../../protocol/actions';
import type { Asset, AssetText, Publication } from '../../protocol/asset';
import { captionOf } from '../../protocol/caption';
import type { Findings } from '../../protocol/findings';
import { canonicalJson } from '../../protocol/hashing';
import { accept, type Outcome, unwrap } from '../../protocol/refusals';
import { shownText, TEXT_NAMES } from '../../protocol/text-labels';
import type { Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { revise } from './rules';
import { copies, files, spareFiles, versions } from './tables';
import { addNextVersion, type Latest, latestOf, unchanged } from './versions';

/** It also tells such a version from one that was corrected on the market. */
const REASON = 'Its text was changed in the file.';

const isSame = (one: unknown, other: unknown): boolean =>
  canonicalJson(one) === canonicalJson(other);

/**
 * Takes a photographer's own picture in another file. Its changed text becomes a correction, and the
 * asset keeps its file, prices, topics and embargo. An export without metadata clears nothing.
 */
export async function refile(
  tx: Tx,
  id: string,
  input: Publication,
  found: Findings,
): Promise<Outcome<FilingResult>> {
  const { state } = tx;
  const { sha256 } = input;
  const latest = unwrap(await latestOf(state, id));
  const { asset } = latest;
  const holders = [(await state.get(files.at(sha256)))?.asset, await state.get(copies.at(sha256))];
  if (holders.includes(id) || asset.status === 'killed') return accept(unchanged(asset));

  const says = (version: Asset, name: keyof AssetText): boolean =>
    [version, captionOf(version, [])].some((text) => isSame(text[name], input[name]));
  const changed = TEXT_NAMES.filter(
    (name) =>
      shownText(input, name) !== null && !says(asset, name) && !found.unchanged?.includes(name),
  );
  const history = changed.length > 0 ? await historyOf(state, latest) : [];
  const kept = changed.filter((name) =>
    history.some((version, at) => {
      const isChange = !isSame(version[name], (history[at - 1] ?? version)[name]);
      return says(version, name) || (isChange && version.reason !== REASON);
    }),
  );
  const corrected = changed.filter((name) => !kept.includes(name));
  const changes = Object.fromEntries(corrected.map((name) => [name, input[name]]));
  const revision = revise(asset, latest.lineage, changes, null);
  if (!revision.ok) return revision;

  state.put(copies.at(sha256), id);
  state.put(spareFiles.at(id, sha256), sha256);
  const next = { ...changes, reason: REASON, editedBy: asset.editedBy };
  const made = revision.value.type
    ? await addNextVersion(tx, 'corrected', latest, next)
    : unchanged(asset);
  const missing = TEXT_NAMES.filter(
    (name) =>
      shownText(input, name) === null && !says(asset, name) && !found.unchanged?.includes(name),
  );
  return accept({ ...made, refiled: { corrected, kept, missing } });
}

async function historyOf(state: State, { asset, lineage }: Latest): Promise<Asset[]> {
  const refs = Array.from({ length: asset.version }, (_, at) => at + 1)
    .filter((version) => !lineage.repricings?.includes(version))
    .map((version) => versions.at(asset.id, version));
  await state.load(refs);
  return Promise.all(refs.map((ref) => state.require(ref)));
}
