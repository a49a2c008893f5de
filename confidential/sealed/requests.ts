/** What members are waiting for: the letters that no entry has yet dealt with. */
import { askToEdit, type EditState, proposeEdit } from '../../protocol/edit-rules';
import { fingerprintOf, type SealingKeys } from '../../protocol/sealed';
import { type Credential, hasEnded, type ToPublisher } from './letters';
import { editKey, type Roster, type SealedEdit } from './roster';

/** A letter from the inbox, opened. */
export interface Received {
  from: string;
  keys: SealingKeys;
  at: string;
  letter: ToPublisher;
}

/**
 * A sender chooses its letters' ids, so with an id alone it could mark another's letter as
 * answered.
 */
export const letterId = ({ from, letter }: Received): string => `${letter.id} ${from}`;

export interface JoinRequest extends Omit<Received, 'letter'> {
  id: string;
  credential: Credential;
  note: string | null;
  letters: string[];
}

/** Leaves out what is answered, replaced by a later request, or from one who has no say. */
export function stillWaiting(roster: Roster, inbox: readonly Received[]): Received[] {
  const latest = new Map<string, Received>();
  for (const received of inbox) {
    if (received.letter.type === 'join') latest.set(received.from, received);
    else if (mayEdit(roster, received, received.letter.asset))
      latest.set(letterId(received), received);
  }
  return [...latest.values()].filter((received) => !roster.heard.has(letterId(received)));
}

function mayEdit(roster: Roster, { from, keys, at }: Received, asset: string): boolean {
  const sender = roster.members.get(from);
  if (!sender?.credential || hasEnded(sender.credential, at)) return false;
  // An asset's id is known only to those who could read it.
  return fingerprintOf(sender.keys) === fingerprintOf(keys) && roster.versions.has(asset);
}

/** `inbox` is as `stillWaiting` gave it. */
export function joinRequests(roster: Roster, inbox: readonly Received[]): Map<string, JoinRequest> {
  const requests = new Map<string, JoinRequest>();
  for (const received of inbox) {
    const { letter, ...envelope } = received;
    if (letter.type !== 'join' || roster.heard.has(letterId(received))) continue;
    const { id, credential, note } = letter;
    requests.set(envelope.from, {
      ...envelope,
      id,
      credential,
      note,
      letters: [letterId(received)],
    });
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
    const { from: member, letter } = received;
    if (letter.type === 'join' || roster.heard.has(letterId(received))) continue;
    if (!mayEdit(roster, received, letter.asset)) continue;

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
