import type { BlindEvent } from '../../client/blind/mailbox';
import type { BlindPublication } from '../../client/blind/publisher';
import { type Approval, type Enrolment, hasExpired } from '../../client/blind/register';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import type { Role } from '../../confidential/blind/charter';
import { formulaOf } from '../../confidential/blind/formula';
import { leavesOf } from '../../confidential/blind/gates';
import { fingerprintOf } from '../../protocol/sealed';
import { plural } from '../../protocol/text';
import { receivedLines } from '../sealed/received-view';
import { type Column, type Field, fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { exactTime } from '../terminal/units';

const CELL_LENGTH = 60;

interface ShownPublisher {
  name: string;
  fingerprint: string;
}
type ShownMailbox = Omit<Approval, 'keys'> & { mailbox: string };

export interface ShownEpoch {
  epoch: number;
  plannedAt: string;
  publishers: number;
  mailboxes: number;
}

/** Its figures are `null` if it did not answer. */
export interface BrokerReport {
  role: Role;
  url: string;
  epoch: number | null;
  waiting: number | null;
  fault: string | null;
}

export function publisherOf({ name, keys }: Enrolment): ShownPublisher {
  return { name, fingerprint: fingerprintOf(keys) };
}

export function mailboxOf({ keys, ...terms }: Approval): ShownMailbox {
  return { mailbox: fingerprintOf(keys), ...terms };
}

export const publisherColumns: Column<ShownPublisher>[] = [
  { head: 'Publisher', cell: ({ name }) => name },
  { head: 'Fingerprint', cell: ({ fingerprint }) => spacedFingerprint(fingerprint) },
];

export const mailboxColumns: Column<ShownMailbox>[] = [
  { head: 'Mailbox', cell: ({ mailbox }) => mailbox },
  { head: 'Owner', cell: ({ owner }) => oneLine(owner, CELL_LENGTH) },
  { head: 'Filter', cell: ({ filter }) => oneLine(filter, CELL_LENGTH) },
  { head: 'Leaves', cell: ({ leaves }) => String(leaves), align: 'right' },
  { head: 'Until', cell: ({ to }) => (hasExpired({ to }) ? 'expired' : to ? exactTime(to) : '') },
];

/** The filter is shown whole, since this is what the authority agrees to. */
export function approvalDetails(approval: Approval, earlier: Approval | undefined): Line[] {
  const caution = "Its key ignores each NOT but a topic's. Only the evaluator enforces those.";
  return fields([
    ['Mailbox', fingerprintOf(approval.keys)],
    ['Owner', approval.owner, 'strong'],
    ['Until now', earlier && `${earlier.filter}, for ${earlier.owner}`],
    ['Filter', approval.filter, 'strong'],
    ['Until', approval.to ? exactTime(approval.to) : 'no end'],
    ['Caution', hasUnenforcedPart(approval.filter) ? caution : null, 'caution'],
  ]);
}

function hasUnenforcedPart(filter: string): boolean {
  return leavesOf(formulaOf(filter)).some(({ isNegated }) => isNegated);
}

export function epochText({ epoch, publishers, mailboxes }: ShownEpoch): string {
  return `${epoch}, with ${plural(publishers, 'publisher')} and ${plural(mailboxes, 'subscription')}`;
}

export function brokerField({ role, url, epoch, waiting, fault }: BrokerReport): Field {
  const label = role.replace(/^./, (first) => first.toUpperCase());
  const state = epoch === null ? null : `${url}, in epoch ${epoch}, ${waiting ?? 0} waiting.`;
  return [label, [state, fault].filter(Boolean).join(' '), fault === null ? undefined : 'alarm'];
}

export function publishedLine(file: string, { created, id }: BlindPublication): Line {
  return created
    ? { text: `${file}: published as ${id}.`, style: 'good' }
    : `${file}: published before as ${id}, with the text and topics it had then. --again sends it anew.`;
}

export function blindEventLines(event: BlindEvent): Line[] {
  const lead = `#${event.position}`;
  switch (event.type) {
    case 'publication':
      return receivedLines(event.position, event);
    case 'epoch': {
      const from = `from epoch ${event.epoch}`;
      if (event.filter === null) return [{ text: `${lead} ENDED ${from}.`, style: 'caution' }];
      const until = event.to === null ? '' : ` until ${exactTime(event.to)}`;
      return [
        { text: `${lead} APPROVED ${from}${until}: ${oneLine(event.filter)}`, style: 'good' },
      ];
    }
    case 'refused':
    case 'lost':
      return [{ text: `${lead} SKIPPED. ${oneLine(event.detail)}`, style: 'alarm' }];
  }
}
