import { Readable } from 'node:stream';
import type { SealedEditRight } from '../../client';
import { parseTitle } from '../../client/sealed/find-feed';
import { RefusalError } from '../../protocol/refusals';
import { typed, TypedAccountName, Version } from '../../protocol/scalars';
import { argument, idArgument, optional } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { fields, printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';
import { openOwnFeed, openSealed } from './open-sealed';
import { editColumns, editText } from './view';

type NoteOptions = GlobalOptions & { note?: string };
type DecisionOptions = GlobalOptions & { proposal?: string; yes?: boolean };
type Named = [name: string, id: string, account: string];

export async function list(options: GlobalOptions, feed: string): Promise<void> {
  const { sealed, account } = await openSealed(options);
  const edits: SealedEditRight[] =
    parseTitle(feed, account).publisher === account
      ? await (await sealed.own(feed)).edits.list()
      : (await (await sealed.membership(feed)).status()).edits.map((edit) => ({
          ...edit,
          member: account,
        }));
  await printTable(options, Readable.from(edits), editColumns);
  if (edits.length === 0 && !options.json) note('There are no edit rights to show.');
}

export async function ask(options: NoteOptions, feed: string, id: string): Promise<void> {
  const asset = idArgument(id);
  const membership = await (await openSealed(options)).sealed.membership(feed);
  const edit = await membership.askToEdit(asset, options);
  printResult(options, { asset, ...edit }, editText('You', asset, edit));
}

export async function propose(
  options: NoteOptions & { caption: string },
  feed: string,
  id: string,
): Promise<void> {
  const asset = idArgument(id);
  const membership = await (await openSealed(options)).sealed.membership(feed);
  await membership.propose(asset, options.caption, options);
  const text = `Proposed. If it is approved, it comes as a new version of ${asset}.`;
  printResult(options, { asset, status: 'proposed' }, text);
}

export const grant = (options: GlobalOptions, ...named: Named): Promise<void> =>
  answer(options, 'grant', named);
export const decline = (options: GlobalOptions, ...named: Named): Promise<void> =>
  answer(options, 'decline', named);
export const approve = (options: DecisionOptions, ...named: Named): Promise<void> =>
  decide(options, 'approve', named);
export const reject = (options: DecisionOptions, ...named: Named): Promise<void> =>
  decide(options, 'reject', named);

async function answer(
  options: GlobalOptions,
  verb: 'grant' | 'decline',
  [name, id, account]: Named,
): Promise<void> {
  const asset = idArgument(id);
  const edit = await (await openOwnFeed(options, name)).edits[verb](asset, account);
  printResult(options, edit, editText(edit.member, asset, edit));
}

async function decide(
  options: DecisionOptions,
  verb: 'approve' | 'reject',
  [name, id, account]: Named,
): Promise<void> {
  const asset = idArgument(id);
  const member = argument(TypedAccountName, account, 'The account');
  const wanted = optional(typed(Version), options.proposal, '--proposal');
  const feed = await openOwnFeed(options, name);
  const shown = (await feed.edits.list()).find(
    (one) => one.asset === asset && one.member === member,
  );
  if (shown?.proposal?.status !== 'open') {
    throw new RefusalError('nothing_to_decide', `${member} has no open proposal for ${asset}.`);
  }
  const { number, caption } = shown.proposal;
  if (verb === 'approve' && (wanted ?? number) === number) {
    const { asset: present } = await feed.publication(asset);
    const details = fields([
      ['Proposal', `${number}, by ${member}, for ${present.fileName}`, 'strong'],
      ['Note', shown.note],
      ['Old caption', present.caption ?? '(none)'],
      ['New caption', caption, 'strong'],
      [
        'Goes to',
        'members who could read it, and those whose filter of that time matches the new caption',
      ],
    ]);
    if (wantsExplanation(options)) note(...details, '');
    await requireConsent(options, 'Publish the new caption?', 'Nothing was approved.');
  }
  const edit = await feed.edits[verb](asset, member, wanted ?? number);
  printResult(options, edit, { text: editText(member, asset, edit), style: 'good' });
}
