import { answerEdit, askToEdit, decideEdit, type EditState, proposeEdit } from './edit-rules';
import type { Outcome } from './refusals';

const proposal = (status: 'open' | 'rejected') => ({ number: 1, caption: 'A husky', status });
const STATES: Record<EditState['status'], EditState> = {
  asked: { status: 'asked', note: null, proposal: null },
  granted: { status: 'granted', note: null, proposal: null },
  proposed: { status: 'proposed', note: null, proposal: proposal('open') },
  declined: { status: 'declined', note: null, proposal: proposal('rejected') },
};

const stateOf = (outcome: Outcome<EditState>) =>
  outcome.ok ? outcome.value : outcome.refusal.code;
const MOVES = {
  ask: (edit: EditState) => askToEdit(edit, null),
  grant: (edit: EditState) => answerEdit(edit, true),
  decline: (edit: EditState) => answerEdit(edit, false),
  propose: (edit: EditState) => stateOf(proposeEdit(edit, 'A wolf', null)),
  approve: (edit: EditState) => stateOf(decideEdit(edit, 1, true)),
  reject: (edit: EditState) => stateOf(decideEdit(edit, 1, false)),
  'approve another': (edit: EditState) => stateOf(decideEdit(edit, 2, true)),
};

test.each([
  ['asked', 'ask', 'unchanged'],
  ['asked', 'grant', 'granted'],
  ['asked', 'decline', 'declined'],
  ['asked', 'propose', 'edit_right_required'],
  ['granted', 'ask', 'unchanged'],
  ['granted', 'grant', 'unchanged'],
  ['granted', 'decline', 'declined'],
  ['granted', 'propose', 'proposed 1 open'],
  ['granted', 'approve', 'nothing_to_decide'],
  ['proposed', 'ask', 'unchanged'],
  ['proposed', 'grant', 'unchanged'],
  ['proposed', 'decline', 'declined 1 rejected'],
  ['proposed', 'propose', 'proposed 2 open'],
  ['proposed', 'approve', 'granted 1 approved'],
  ['proposed', 'reject', 'granted 1 rejected'],
  ['proposed', 'approve another', 'version_changed'],
  ['declined', 'ask', 'asked 1 rejected'],
  ['declined', 'grant', 'granted 1 rejected'],
  ['declined', 'decline', 'unchanged'],
  ['declined', 'propose', 'edit_right_required'],
  ['declined', 'approve', 'nothing_to_decide'],
] as const)('%s, then %s: %s', (from, move, expected) => {
  const next = MOVES[move](STATES[from]);
  const summary =
    typeof next === 'string'
      ? next
      : [next.status, next.proposal?.number, next.proposal?.status].join(' ').trim();
  expect(next === STATES[from] ? 'unchanged' : summary).toBe(expected);
});
