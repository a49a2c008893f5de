/** What members are waiting for: the letters that no entry has yet dealt with. */
import { askToEdit, type EditState, proposeEdit } from '../../protocol/edit-rules';
import { fingerprintOf, type SealingKeys } from '../../protocol/sealed';
import type { Credential, ToPublisher } from './letters';
import { editKey, type Roster, type SealedEdit } from './roster';

/** A letter from the inbox, opened. */
export interface Received {
  from: string;
  keys: SealingKeys;
  at: string;
  letter: ToPublisher;
}

/** A sender chooses its letters' ids, so an id alone could be used to bury somebody else's. */
export const letterId = ({ from, letter }: Received): string => `${letter.id} ${from}`;

export interface JoinRequest extends Omit<Received, 'letter'> {
  id: string;
  credential: Credential;
  note: string | null;
  /** This one, and the earlier ones that it replaces. */
  letters: string[];
}

/** The latest from each account. */
export function joinRequests(roster: Roster, inbox: readonly Received[]): Map<string, JoinRequest> {
  const requests = new Map<string, JoinRequest>();
  for (const received of inbox) {
    const { letter, ...envelope } = received;
    if (letter.type !== 'join' || roster.heard.has(letterId(received))) continue;
    const letters = requests.get(envelope.from)?.letters ?? [];
    letters.push(letterId(received));
    const { id, credential, note } = letter;
    requests.set(envelope.from, { ...envelope, id, credential, note, letters });
  }
  return requests;
}

export interface OpenEdit extends SealedEdit {
  /** Those that have been taken into account since the publisher last answered. */
  letters: string[];
}

/** Every edit right as it now stands, by the open market's rules. */
export function editRights(roster: Roster, inbox: readonly Received[]): Map<string, OpenEdit> {
  const edits = new Map<string, OpenEdit>();
  for (const [key, edit] of roster.edits) edits.set(key, { ...edit, letters: [] });
  for (const received of inbox) {
    const { from: member, keys, letter } = received;
    if (letter.type === 'join' || roster.heard.has(letterId(received))) continue;
    const sender = roster.members.get(member);
    const isMember = sender?.credential && fingerprintOf(sender.keys) === fingerprintOf(keys);
    // An asset's id is known only to those who could read it.
    if (!isMember || !roster.versions.has(letter.asset)) continue;

    const key = editKey(letter.asset, member);
    const { edit: before, letters = [] } = edits.get(key) ?? {};
    const edit = afterLetter(before, letter);
    letters.push(letterId(received));
    if (edit) edits.set(key, { asset: letter.asset, member, edit, letters });
  }
  return edits;
}

function afterLetter(
  edit: EditState | undefined,
  letter: Exclude<ToPublisher, { type: 'join' }>,
): EditState | undefined {
  if (letter.type === 'edit.ask') return askToEdit(edit, letter.note);
  const proposed = edit && proposeEdit(edit, letter.caption, letter.note);
  return proposed?.ok ? proposed.value : edit;
}
