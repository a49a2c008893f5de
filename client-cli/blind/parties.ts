/** The publishers and mailboxes on this device, each under a name. */
import { join } from 'node:path';
import { UnreachableError } from '../../client';
import { makeRequest, openParty, type Party } from '../../client/blind/party';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { namesIn } from '../../client/records';
import type { Request } from '../../confidential/blind/letters';
import { fingerprintOf } from '../../protocol/sealed';
import { writeWholeFile } from '../../support/durable-file';
import { chooseDestination } from '../shared/destination';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { homePath } from '../shared/home';
import { printResult } from '../terminal/output';

export type CharterOptions = GlobalOptions & { charter?: string };
export type RequestOptions = CharterOptions & { output?: string; force?: boolean };

const KINDS = {
  publisher: { folder: 'publishers', command: 'apply' },
  mailbox: { folder: 'mailboxes', command: 'subscribe' },
} as const;

export async function requireParty(
  { charter }: CharterOptions,
  type: Request['type'],
  name: string,
): Promise<Party> {
  const { folder, command } = KINDS[type];
  const party = await openParty(join(homePath('blind', folder), name), type, charter);
  if (party) return party;
  const names = await namesIn(homePath('blind', folder));
  const others = names.length > 0 ? ` It has: ${names.join(', ')}.` : '';
  const message = `This device has no ${type} ${name}.${others} Make one with "hyperpubsub blind ${command}".`;
  throw new CommandError('not_found', message);
}

export async function writeRequest(
  options: RequestOptions,
  name: string,
  asked: Request,
): Promise<void> {
  const path = await chooseDestination(`${name}.request`, options);
  const folder = homePath('blind', KINDS[asked.type].folder, name);
  const { identity, charter, request } = await makeRequest(folder, asked, options.charter);
  await writeWholeFile(path, (file) => file.writeFile(request), { overwrite: options.force });
  const [own, authority] = [identity.fingerprint, fingerprintOf(charter.authority)];
  printResult(
    options,
    { name, [asked.type === 'mailbox' ? 'mailbox' : 'fingerprint']: own, authority, request: path },
    {
      text: `Give ${path} to the authority ${spacedFingerprint(authority)}. Only it can read that.`,
      style: 'good',
    },
    asked.type === 'mailbox'
      ? `The mailbox is ${own}; keep it a secret that it is yours. Read it with: hyperpubsub blind read ${name} --follow`
      : `Your fingerprint is ${spacedFingerprint(own)}.`,
    `The keys are in ${folder}, and nowhere else.`,
  );
}

/** The usual advice is about gateways, of which blind matching has none. */
export async function withOutageAdvice<T>(work: Promise<T>, advice: string): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    throw new CommandError('unreachable', `${error.message}\n${advice}`, EXIT.unreachable);
  }
}
