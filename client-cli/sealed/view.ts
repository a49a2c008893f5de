import type {
  MembershipStatus,
  SealedCredential,
  SealedEditRight,
  SealedEvent,
  SealedFeed,
  SealedMember,
  SealedPublication,
} from '../../client';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { titleOf } from '../../confidential/sealed/charter';
import { hasEnded } from '../../confidential/sealed/letters';
import type { EditState } from '../../protocol/edit-rules';
import { fingerprintOf } from '../../protocol/sealed';
import { plural } from '../../protocol/text';
import { type Column, fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { exactTime } from '../terminal/units';
import { receivedLines } from './received-view';

const CELL_LENGTH = 60;

export const feedColumns: Column<SealedFeed>[] = [
  { head: 'Feed', cell: titleOf },
  { head: 'Mode', cell: (feed) => feed.mode },
  { head: 'Entries', cell: (feed) => String(feed.sequence), align: 'right' },
  { head: 'Fingerprint', cell: (feed) => spacedFingerprint(fingerprintOf(feed.keys)) },
  { head: 'About', cell: (feed) => oneLine(feed.about ?? '', CELL_LENGTH) },
];

function dates({ from, to }: SealedCredential): string {
  const bounds = [from && `from ${exactTime(from)}`, to && `until ${exactTime(to)}`];
  return bounds.filter(Boolean).join(' ');
}

function scope(credential: SealedCredential, maxLength?: number): string {
  const filter = oneLine(credential.filter, maxLength) || 'everything';
  return [filter, dates(credential)].filter(Boolean).join(', ');
}

function statusOf({
  status,
  credential,
}: Pick<SealedMember | MembershipStatus, 'status' | 'credential'>): string {
  const isOver = credential && hasEnded(credential, new Date().toISOString());
  return isOver ? 'expired' : status.replace('_', ' ');
}

export const memberColumns: Column<SealedMember>[] = [
  { head: 'Account', cell: (member) => member.account },
  { head: 'Status', cell: statusOf },
  {
    head: 'May read',
    cell: ({ credential }) => (credential ? scope(credential, CELL_LENGTH) : ''),
  },
  {
    head: 'Asks for',
    cell: ({ request }) => (request ? scope(request.credential, CELL_LENGTH) : ''),
  },
  { head: 'Fingerprint', cell: (member) => spacedFingerprint(member.fingerprint) },
];

/** The filter is shown whole, since this is what a publisher agrees to. */
export function grantDetails(member: SealedMember, credential: SealedCredential): Line[] {
  return fields([
    ['Account', member.account, 'strong'],
    ['Fingerprint', spacedFingerprint(member.fingerprint)],
    ['Note', member.request?.note],
    ['Until now', member.credential && scope(member.credential)],
    ['Filter', credential.filter || 'none, so everything in the feed', 'strong'],
    ['Dates', dates(credential) || 'no end'],
  ]);
}

export function memberLine(feed: string, { account, credential }: SealedMember): Line {
  return credential
    ? { text: `${account} may read ${feed}: ${scope(credential)}.`, style: 'good' }
    : `${account} can read nothing that is published in ${feed} from now on.`;
}

export function publicationLine(lead: string, published: SealedPublication): Line {
  const { created, sequence, asset, soldAs, filters = 0 } = published;
  if (!created)
    return `${lead}: already entry ${sequence}, as ${asset.id}, with the text and topics it had then. --again sends it anew.`;
  const sealed = `${lead}: sealed as ${asset.id} in entry ${sequence}${soldAs ? `, with its original on sale as ${soldAs}` : ''}`;
  const cause =
    asset.version === 1
      ? "it matches no member's filter"
      : 'no member who had it, or had a matching filter at the time, is left';
  return filters > 0
    ? { text: `${sealed}, for ${plural(filters, 'matching filter')}.`, style: 'good' }
    : {
        text: `${sealed}, but ${cause}, so nobody can read it.`,
        style: 'caution',
      };
}

export function statusLines(status: MembershipStatus): Line[] {
  const { feed, fingerprint, credential, request } = status;
  return fields([
    ['Feed', feed, 'strong'],
    ['Fingerprint', spacedFingerprint(fingerprint)],
    ['Status', statusOf(status)],
    ['You may read', credential && scope(credential)],
    ['Waiting for', request && scope(request)],
  ]);
}

export const editColumns: Column<SealedEditRight>[] = [
  { head: 'Publication', cell: (edit) => edit.asset },
  { head: 'Member', cell: (edit) => edit.member },
  { head: 'Status', cell: (edit) => edit.status },
  {
    head: 'Proposal',
    cell: ({ proposal }) => (proposal ? `${proposal.number}, ${proposal.status}` : ''),
  },
  { head: 'Note', cell: (edit) => oneLine(edit.note ?? '', CELL_LENGTH) },
];

export function editText(who: string, asset: string, { status, proposal }: EditState): string {
  const states: Record<EditState['status'], string> = {
    asked: `${who} asked to edit the caption of ${asset}.`,
    granted: `${who} may propose captions for ${asset}.`,
    proposed: `${who} may propose captions for ${asset}.`,
    declined: `${who} may not edit the caption of ${asset}.`,
  };
  return (proposal ? `Proposal ${proposal.number} is ${proposal.status}. ` : '') + states[status];
}

export function eventLines(feed: string, event: SealedEvent): Line[] {
  const lead = `#${event.sequence}`;
  switch (event.type) {
    case 'publication':
      return receivedLines(event.sequence, event, feed);
    case 'killed': {
      const text = `${lead} KILLED ${event.asset}: DO NOT USE ${oneLine(event.fileName)}. Any licence is refunded. ${oneLine(event.reason ?? '')}`;
      return [{ text, style: 'alarm' }];
    }
    case 'answer': {
      const rest = event.credential
        ? `You may read ${scope(event.credential)}.`
        : 'Nothing further will come.';
      const style = event.outcome === 'granted' ? 'good' : 'caution';
      return [{ text: `${lead} ${event.outcome.toUpperCase()}. ${rest}`, style }];
    }
    case 'edit':
      return [`${lead} ${editText('You', event.asset, event.edit)}`];
    case 'lost':
      return [{ text: `${lead} SKIPPED. ${event.detail}`, style: 'alarm' }];
    case 'incomplete':
      return [{ text: event.detail, style: 'caution' }];
  }
}
