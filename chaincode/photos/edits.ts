import type { EditResult } from '../../protocol/actions';
import type { EditRight } from '../../protocol/change';
import {
  answerEdit,
  askToEdit,
  decideEdit,
  type EditState,
  proposeEdit,
} from '../../protocol/edit-rules';
import { shortId } from '../../protocol/hashing';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { killed, revise, scoopHasNoText, unknownAsset } from './rules';
import { edits, editsOf, offers, redactions } from './tables';
import { addNextVersion, checkBasis, latestOf } from './versions';

type Parties = Omit<EditRight, keyof EditState | 'updatedAt'>;

function save(tx: Tx, edit: Parties, next: EditState): Outcome<EditResult> {
  const created = (next as object) !== edit;
  if (created) {
    tx.state.put(edits.at(edit.id), { ...edit, ...next, updatedAt: tx.now });
    tx.emit({ type: 'edit.changed', edit: edit.id });
  }
  return accept({ created, edit: edit.id });
}

async function editFor(
  state: State,
  id: string,
  party: 'photographer' | 'customer',
  account: string,
): Promise<Outcome<EditRight>> {
  const edit = await state.get(edits.at(id));
  if (!edit) return refuse('not_found', `There is no edit request ${id}. List them to see.`);
  if (edit[party] === account) return accept(edit);
  return refuse('not_owner', `Only ${edit[party]}, its ${party}, can do that with this request.`);
}

export const ask: ActionHandler<'edit.ask'> = {
  reads: ({ input }) => [offers.at(input.asset)],

  async decide({ account: customer, input: { asset, note } }, tx) {
    const offer = await tx.state.get(offers.at(asset));
    if (!offer) return unknownAsset(asset);
    if (offer.status === 'killed') return killed();
    if (offer.orderKey) return scoopHasNoText();
    const { photographer } = offer;
    if (photographer === customer)
      return refuse('own_asset', 'This asset is your own: correct it.');

    const id = shortId('edit', asset, customer);
    const earlier = await tx.state.get(edits.at(id));
    if (!earlier)
      for (const party of [photographer, customer]) tx.state.put(editsOf.at(party, id), id);
    return save(tx, earlier ?? { id, asset, photographer, customer }, askToEdit(earlier, note));
  },
};

export const answer: ActionHandler<'edit.answer'> = {
  reads: ({ input }) => [edits.at(input.edit)],

  async decide({ account, input }, tx) {
    const edit = await editFor(tx.state, input.edit, 'photographer', account);
    return edit.ok ? save(tx, edit.value, answerEdit(edit.value, input.grant)) : edit;
  },
};

export const propose: ActionHandler<'edit.propose'> = {
  reads: ({ input }) => [edits.at(input.edit)],

  async decide({ account, input }, tx) {
    const edit = await editFor(tx.state, input.edit, 'customer', account);
    if (!edit.ok) return edit;
    if ((await tx.state.require(offers.at(edit.value.asset))).status === 'killed') return killed();
    const proposed = proposeEdit(edit.value, input.caption, input.note);
    return proposed.ok ? save(tx, edit.value, proposed.value) : proposed;
  },
};

export const decide: ActionHandler<'edit.decide'> = {
  reads: ({ input }) => [edits.at(input.edit)],

  async decide({ account, input }, tx) {
    const found = await editFor(tx.state, input.edit, 'photographer', account);
    if (!found.ok) return found;
    const edit = found.value;
    const decided = decideEdit(edit, input.proposal, input.approve);
    if (!decided.ok) return decided;

    if (input.approve && edit.proposal) {
      const latest = await latestOf(tx.state, edit.asset);
      if (!latest.ok) return latest;
      const { caption } = edit.proposal;
      const revision = revise(latest.value.asset, latest.value.lineage, { caption }, null);
      if (!revision.ok) return revision;
      const stale = await checkBasis(tx.state, latest.value.asset, input.basedOn, { caption });
      if (stale) return stale;
      const changed = { caption, reason: edit.note, editedBy: edit.customer };
      if (revision.value.type) await addNextVersion(tx, 'corrected', latest.value, changed);
    }
    return save(tx, edit, decided.value);
  },
};

/** Notes and proposals quote an asset's text, so its redaction masks them too. */
export async function showEdit(state: State, id: string): Promise<EditRight | undefined> {
  const edit = await state.get(edits.at(id));
  if (!edit || !(await state.get(redactions.at(edit.asset)))) return edit;
  return { ...edit, note: null, proposal: null };
}
