import type { EditRight } from './change';
import { accept, type Outcome, refuse } from './refusals';

/** The part of an edit right that its two parties move. A rule gives back its input if nothing does. */
export type EditState = Pick<EditRight, 'status' | 'note' | 'proposal'>;

/** Asking again after a no is allowed; asking for what is already asked or granted does nothing. */
export function askToEdit(edit: EditState | undefined, note: string | null): EditState {
  if (edit && edit.status !== 'declined') return edit;
  return { status: 'asked', note, proposal: edit?.proposal ?? null };
}

/** Declining takes a granted right back, and rejects a proposal that is open. */
export function answerEdit(edit: EditState, grant: boolean): EditState {
  if (grant) {
    const isGranted = edit.status === 'granted' || edit.status === 'proposed';
    return isGranted ? edit : { ...edit, status: 'granted' };
  }
  if (edit.status === 'declined') return edit;
  const { proposal } = edit;
  return {
    ...edit,
    status: 'declined',
    proposal: proposal?.status === 'open' ? { ...proposal, status: 'rejected' } : proposal,
  };
}

/** A new proposal replaces one that is still open, under the next number. */
export function proposeEdit(
  edit: EditState,
  caption: string,
  note: string | null,
): Outcome<EditState> {
  if (edit.status !== 'granted' && edit.status !== 'proposed') {
    return refuse('edit_right_required', 'The photographer has not granted the right to edit.');
  }
  const number = (edit.proposal?.number ?? 0) + 1;
  return accept({ status: 'proposed', note, proposal: { number, caption, status: 'open' } });
}

export function decideEdit(edit: EditState, number: number, approve: boolean): Outcome<EditState> {
  const { proposal } = edit;
  if (proposal?.status !== 'open') {
    return refuse('nothing_to_decide', 'No proposal is waiting for a decision.');
  }
  if (proposal.number !== number) {
    return refuse(
      'version_changed',
      `The open proposal is number ${proposal.number}, not ${number}. Read it and decide again.`,
      { proposal: proposal.number },
    );
  }
  const status = approve ? 'approved' : 'rejected';
  return accept({ ...edit, status: 'granted', proposal: { ...proposal, status } });
}
