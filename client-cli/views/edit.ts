import type { Asset } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import { type Column, fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { embargoField, headline } from './asset';
import { time } from './units';

const NOTE_LENGTH = 60;

function proposalState({ proposal }: EditRight): string {
  return proposal ? `${proposal.number}, ${proposal.status}` : '';
}

export const editColumns: Column<EditRight>[] = [
  { head: 'Edit', cell: (edit) => edit.id },
  { head: 'Asset', cell: (edit) => edit.asset },
  { head: 'Photographer', cell: (edit) => edit.photographer },
  { head: 'Customer', cell: (edit) => edit.customer },
  { head: 'Status', cell: (edit) => edit.status },
  { head: 'Proposal', cell: proposalState },
  { head: 'Note', cell: (edit) => oneLine(edit.note ?? '', NOTE_LENGTH) },
];

/** Where the edit stands, and so whose turn it is. */
export function editSummary(edit: EditRight): Line {
  const { id, asset, customer, photographer, status } = edit;
  const states: Record<EditRight['status'], string> = {
    asked: `${customer} has asked to edit the caption of ${asset}. ${photographer} can grant or decline that`,
    granted: `${customer} may propose captions for ${asset}`,
    declined: `${customer} may not edit the caption of ${asset}`,
    proposed: `proposal ${edit.proposal?.number ?? ''} for ${asset} waits for ${photographer} to approve or reject it`,
  };
  return `Edit ${id}: ${states[status]}.`;
}

/** Both captions are shown whole, since this is what a photographer approves. */
export function editDetails(edit: EditRight, asset: Asset, width: number): Line[] {
  const open = edit.status === 'proposed';
  return fields(
    [
      ['Edit', `${edit.id}, ${edit.status}, ${time(edit.updatedAt)}`, 'strong'],
      ['Asset', headline(asset)],
      ['', `${asset.id}, version ${asset.version}, by ${asset.photographer}`],
      embargoField(asset.embargo),
      ['Customer', edit.customer],
      ['Note', edit.note],
      ['Proposal', proposalState(edit)],
      [open ? 'Old caption' : 'Caption', asset.caption ?? '(none)'],
      [open ? 'New caption' : 'Last proposed', edit.proposal?.caption, open ? 'strong' : 'faint'],
    ],
    width,
  );
}
