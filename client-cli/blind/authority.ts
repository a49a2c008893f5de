import { Readable } from 'node:stream';
import { Authority } from '../../client/blind/authority';
import { Card } from '../../client/blind/card';
import { charterIn } from '../../client/blind/charter-file';
import { readHandedRecord } from '../../client/blind/handed-file';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { fingerprintOf } from '../../protocol/sealed';
import { topicList } from '../../protocol/topic';
import type { GlobalOptions } from '../shared/flags';
import { fields, printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';
import { oneLine } from '../terminal/safe-text';
import { approvalDetails, mailboxColumns, mailboxOf, publisherColumns, publisherOf } from './view';

export type AuthorityOptions = GlobalOptions & { dir: string };
type Deciding = AuthorityOptions & { yes?: boolean };

function noteNextEpoch({ json }: GlobalOptions): void {
  if (!json) note('It takes effect with: hyperpubsub blind authority epoch');
}

export async function init(options: AuthorityOptions, paths: string[]): Promise<void> {
  const cards = await Promise.all(
    paths.map((path) => readHandedRecord(path, Card, "a broker's card")),
  );
  const { identity, folder } = await Authority.create(options.dir, cards);
  const { fingerprint } = identity;
  printResult(
    options,
    { fingerprint, charter: charterIn(folder) },
    ...cards.map(
      ({ role, url, keys }) =>
        `The ${role} is ${spacedFingerprint(fingerprintOf(keys))}, at ${url}.`,
    ),
    { text: `The authority has the fingerprint ${spacedFingerprint(fingerprint)}.`, style: 'good' },
    `Give ${charterIn(folder)} to the brokers, publishers and subscribers.`,
  );
}

export async function topics(options: AuthorityOptions & { add?: string[] }): Promise<void> {
  const names = await (await Authority.open(options.dir)).addTopics(topicList(options.add ?? []));
  for (const name of names) printResult(options, { name }, name);
  if (options.add) noteNextEpoch(options);
}

export async function enrol(options: Deciding, path: string): Promise<void> {
  const authority = await Authority.open(options.dir);
  const request = await authority.readRequest(path, 'publisher');
  const publisher = publisherOf(request);
  const details = fields([
    ['Publisher', publisher.name, 'strong'],
    ['Fingerprint', spacedFingerprint(publisher.fingerprint)],
  ]);
  if (wantsExplanation(options)) note(...details, '');
  await requireConsent(options, 'Let these keys publish under this name?', 'Nobody was enrolled.');
  await authority.enrol(request);
  printResult(options, publisher, { text: `${publisher.name} is enrolled.`, style: 'good' });
  noteNextEpoch(options);
}

export async function expel(options: AuthorityOptions, name: string): Promise<void> {
  const publisher = publisherOf(await (await Authority.open(options.dir)).expel(name));
  printResult(options, publisher, `${publisher.name} is expelled.`);
  noteNextEpoch(options);
}

export async function approve(
  options: Deciding & { owner: string; to?: string },
  path: string,
): Promise<void> {
  const authority = await Authority.open(options.dir);
  const approval = await authority.consider(await authority.readRequest(path, 'mailbox'), options);
  const shown = mailboxOf(approval);
  const earlier = await authority.register.approvals.get(shown.mailbox);
  if (wantsExplanation(options)) note(...approvalDetails(approval, earlier), '');
  await requireConsent(options, 'Let this mailbox read all that matches?', 'Nothing was approved.');
  await authority.approve(approval);
  const text = `The mailbox ${shown.mailbox} of ${oneLine(shown.owner)} is approved.`;
  printResult(options, shown, { text, style: 'good' });
  noteNextEpoch(options);
}

export async function revoke(options: AuthorityOptions, mailbox: string): Promise<void> {
  const shown = mailboxOf(await (await Authority.open(options.dir)).revoke(mailbox));
  printResult(
    options,
    shown,
    `The mailbox ${shown.mailbox} of ${oneLine(shown.owner)} is revoked.`,
  );
  noteNextEpoch(options);
}

export async function publishers(options: AuthorityOptions): Promise<void> {
  const all = (await (await Authority.open(options.dir)).register.publishers.all()).map(
    publisherOf,
  );
  all.sort((a, b) => a.name.localeCompare(b.name));
  await printTable(options, Readable.from(all), publisherColumns);
  if (all.length === 0 && !options.json) note('No publisher is enrolled.');
}

export async function mailboxes(options: AuthorityOptions): Promise<void> {
  const all = (await (await Authority.open(options.dir)).register.approvals.all()).map(mailboxOf);
  all.sort((a, b) => a.owner.localeCompare(b.owner));
  await printTable(options, Readable.from(all), mailboxColumns);
  if (all.length === 0 && !options.json) note('No mailbox is approved.');
}
