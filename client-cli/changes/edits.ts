import { type Client, type EditRight, RefusalError } from '../../client';
import type { Asset } from '../../protocol/asset';
import { ProposalBody } from '../../protocol/http/desk-inputs';
import { typed, Version } from '../../protocol/scalars';
import { embargoField, headline } from '../browsing/view';
import { argument, idArgument, optional } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession, sendOnce, sendSetting } from '../shared/session';
import { type Column, fields, printTable } from '../terminal/layout';
import { type Line, lineWidth, note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';
import { oneLine } from '../terminal/safe-text';
import { time } from '../terminal/units';

const NOTE_LENGTH = 60;

function proposalState({ proposal }: EditRight): string {
  return proposal ? `${proposal.number}, ${proposal.status}` : '';
}

const editColumns: Column<EditRight>[] = [
  { head: 'Edit', cell: (edit) => edit.id },
  { head: 'Asset', cell: (edit) => edit.asset },
  { head: 'Photographer', cell: (edit) => edit.photographer },
  { head: 'Customer', cell: (edit) => edit.customer },
  { head: 'Status', cell: (edit) => edit.status },
  { head: 'Proposal', cell: proposalState },
  { head: 'Note', cell: (edit) => oneLine(edit.note ?? '', NOTE_LENGTH) },
];

/** Where the edit stands, and so whose turn it is. */
function editSummary(edit: EditRight): Line {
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
function editDetails(edit: EditRight, asset: Asset, width: number): Line[] {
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

interface NoteOptions extends GlobalOptions {
  note?: string;
}

interface DecisionOptions extends GlobalOptions {
  proposal?: string;
  yes?: boolean;
}

export async function list(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  if ((await printTable(options, client.edits.list(), editColumns)) === 0) note('No edit rights.');
}

export async function show(options: GlobalOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const { client } = await openSession(options);
  const edit = await client.edits.get(id);
  const lines = options.json ? [] : editDetails(edit, await client.asset(edit.asset), lineWidth());
  printResult(options, edit, ...lines);
}

export async function ask(options: NoteOptions, given: string): Promise<void> {
  const asset = idArgument(given);
  const words = argument(ProposalBody.shape.note, options.note, '--note');
  const session = await openSession(options);
  const edit = await sendOnce(session, ['edits ask', asset, words], (request) =>
    session.client.edits.ask(asset, { ...request, note: words }),
  );
  printResult(options, edit, editSummary(edit));
}

export function grant(options: GlobalOptions, given: string): Promise<void> {
  return answer(options, 'grant', given);
}

export function decline(options: GlobalOptions, given: string): Promise<void> {
  return answer(options, 'decline', given);
}

async function answer(
  options: GlobalOptions,
  verb: 'grant' | 'decline',
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const session = await openSession(options);
  const edit = await sendSetting(session, ['edits', verb, id], (request) =>
    session.client.edits[verb](id, request),
  );
  printResult(options, edit, editSummary(edit));
}

export async function propose(
  options: NoteOptions & { caption: string },
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const caption = argument(ProposalBody.shape.caption, options.caption, '--caption');
  const words = argument(ProposalBody.shape.note, options.note, '--note');
  const session = await openSession(options);
  const edit = await sendOnce(session, ['edits propose', id, caption, words], (request) =>
    session.client.edits.propose(id, caption, { ...request, note: words }),
  );
  printResult(options, edit, editSummary(edit));
}

export function approve(options: DecisionOptions, given: string): Promise<void> {
  return decide(options, 'approve', given);
}

export function reject(options: DecisionOptions, given: string): Promise<void> {
  return decide(options, 'reject', given);
}

async function decide(
  options: DecisionOptions,
  verb: 'approve' | 'reject',
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const wanted = optional(typed(Version), options.proposal, '--proposal');
  const { client, owner } = await openSession(options);

  // An unanswered decision is repeated for the proposal that was read, whatever has come since.
  const pending = new PendingRequest<Read>([owner, ['edits', verb, id, { wanted }]]);
  const read =
    (await pending.unanswered())?.kept ?? (await readProposal(client, id, verb, options));
  const { number } = read;
  const edit = await pending.send(read, (request, kept) =>
    client.edits[verb](id, kept.number, { ...request, basedOn: kept.basedOn }),
  );
  const text =
    verb === 'approve'
      ? `Approved proposal ${number}. It is now the caption of ${edit.asset}, credited to you and ${edit.customer}.`
      : `Rejected proposal ${number}. The caption of ${edit.asset} stays as it is.`;
  printResult(options, edit, { text, style: 'good' });
}

function openProposal({ id, status, proposal }: EditRight, wanted: number | undefined): number {
  if (status !== 'proposed' || proposal === null) {
    throw new RefusalError('nothing_to_decide', `The edit ${id} has no open proposal.`);
  }
  if (wanted === undefined || wanted === proposal.number) return proposal.number;
  const detail = `The open proposal is number ${proposal.number}, not ${wanted}. Read it with: hyperpubsub edits show ${id}`;
  throw new RefusalError('version_changed', detail, { proposal: proposal.number });
}

interface Read {
  number: number;
  /** The version of the asset whose caption an approval replaces. */
  basedOn?: number;
}

async function readProposal(
  client: Client,
  id: string,
  verb: 'approve' | 'reject',
  options: DecisionOptions,
): Promise<Read> {
  const edit = await client.edits.get(id);
  const number = openProposal(edit, optional(typed(Version), options.proposal, '--proposal'));
  if (verb === 'reject') return { number };
  const asset = await client.asset(edit.asset);
  if (wantsExplanation(options)) note(...editDetails(edit, asset, lineWidth(process.stderr)), '');
  await requireConsent(options, 'Publish the new caption?', 'Nothing was approved.');
  return { number, basedOn: asset.version };
}
