import { NetworkFolder, type PartyRole } from '../../network/fabric/network-folder';
import { Host, MAX_ORDERERS, MAX_PEERS } from '../../network/fabric/launcher/plan';
import * as commands from '../../network/fabric/parties/commands';
import {
  type Consent,
  fingerprintOf,
  type JoinRequest,
} from '../../network/fabric/parties/exchange';
import { PartyName, readExchange, type Written } from '../../network/fabric/parties/exchange';
import { acceptWelcome, hasWelcome, requestToJoin } from '../../network/fabric/parties/newcomer';
import { quorumCautions } from '../../network/fabric/parties/survey';
import { typed, wholeNumber } from '../../protocol/scalars';
import { argument, optional, refuseEmpty } from '../shared/arguments';
import { CommandError, UsageError } from '../shared/exit';
import { fields } from '../terminal/layout';
import { type Line, note, printResult } from '../terminal/output';
import { confirm, hasTerminal, requireConsent } from '../terminal/prompt';
import { bringUp, type FolderOptions } from './local-network';
import { cautionLines, readyView } from './view';

interface RequestOptions extends FolderOptions {
  as: PartyRole;
  name: string;
  host: string;
  peers?: string;
  orderers?: string;
}

interface FileOptions extends FolderOptions {
  fingerprint?: string;
}

const POWERS: Record<PartyRole, string> = {
  witness: 'a witness. It will see every account and purchase, and its signature will count',
  reader: 'a reader. It will see the photos channel, embargoed and unlisted pictures included',
  operator: "one of the operator's machines. It will endorse, order and submit as the operator",
};

const SPREAD_THE_NEWS =
  "Now run `hyperpubsub network up` on each of the operator's machines in turn, and restart the gateways.";

export async function request(options: RequestOptions): Promise<void> {
  refuseEmpty(options);
  const { dir, as: role } = options;
  if (role !== 'operator' && (options.peers ?? options.orderers)) {
    throw new UsageError(`A ${role} runs one peer, so --peers and --orderers need --as operator.`);
  }
  const written = await requestToJoin({
    dir,
    role,
    name: nameArgument(options.name, '--name'),
    host: argument(Host, options.host.trim().toLowerCase(), '--host'),
    peers: optional(typed(wholeNumber(1, MAX_PEERS)), options.peers, '--peers'),
    orderers: optional(typed(wholeNumber(0, MAX_ORDERERS)), options.orderers, '--orderers'),
  });
  const next = 'Give the file that comes back to `hyperpubsub network join`.';
  printResult(options, written, ...sendingLines('the operator', written), next);
}

export async function admit(options: FileOptions, file: string, consents: string[]): Promise<void> {
  refuseEmpty(options);
  const asked = readExchange('request', file);
  const given = readConsents(consents);
  if (!commands.isAdmitted(options.dir, asked)) {
    const what = `${asked.name}, at ${asked.host}, asks to be ${POWERS[asked.role]}.`;
    await compare(options, fingerprintOf(asked), what);
  }
  const outcome = await commands.admitParty(options.dir, asked, given);
  printResult(options, outcome, ...outcomeLines(outcome, asked.name, asked.role));
}

export async function join(options: FileOptions, file: string): Promise<void> {
  refuseEmpty(options);
  const folder = new NetworkFolder(options.dir);
  const welcome = readExchange('welcome', file);
  if (!hasWelcome(folder, welcome)) {
    const what = `This welcomes ${welcome.name} to the market with orderers at ${welcome.orderers.join(', ')}.`;
    await compare(options, fingerprintOf(welcome), what);
    await acceptWelcome(folder, welcome);
  }
  const ready = await bringUp(options, { dir: options.dir });
  const next = 'Tell the operator, who runs `hyperpubsub network admit` once more to count on it.';
  const lines = readyView(ready, { isOpen: true });
  printResult(options, ready, ...lines, ...(ready.party?.role === 'reader' ? [] : ['', next]));
}

export async function remove(
  options: FolderOptions & { yes?: boolean },
  given: string,
  consents: string[],
): Promise<void> {
  refuseEmpty(options);
  const name = nameArgument(given, 'The name');
  const files = readConsents(consents);
  await requireConsent(options, `Put ${name} out of the market for good?`, 'Nothing was changed.');
  const outcome = await commands.removeParty(options.dir, name, files);
  printResult(options, outcome, ...outcomeLines(outcome, name));
}

export async function approve(options: FolderOptions): Promise<void> {
  refuseEmpty(options);
  await commands.approveUpgrade(options.dir);
  printResult(
    options,
    { approved: true },
    { text: 'The waiting upgrade has the rules of this version, and is approved.', style: 'good' },
    'When the operator upgrades, run `hyperpubsub network up` here with this version.',
  );
}

function nameArgument(given: string, flag: string): string {
  return argument(PartyName, given.trim().toLowerCase(), flag);
}

function readConsents(files: string[]): Consent[] {
  return files.map((file) => readExchange('consent', file));
}

/** Whoever can change a file on its way could put their own keys in it. */
async function compare(
  { fingerprint: told }: FileOptions,
  actual: string,
  what: string,
): Promise<void> {
  const digits = (text: string): string => text.toLowerCase().replace(/[\s:-]/g, '');
  if (told !== undefined) {
    if (digits(told) === digits(actual)) return;
    throw new CommandError(
      'declined',
      `This file has the fingerprint ${actual}, not the one that you gave. Nothing was done.`,
    );
  }
  if (!hasTerminal()) {
    throw new UsageError(
      `${what} There is no terminal to ask, so give --fingerprint, as the file's sender tells it to you.`,
    );
  }
  note(what, `The file's fingerprint is ${actual}`);
  if (await confirm('Does its sender, by phone or in person, have the same?')) return;
  throw new CommandError('declined', 'Nothing was done.');
}

function sendingLines(receiver: string, { file, fingerprint }: Written): Line[] {
  return [
    `Send this file to ${receiver}. It holds no secret. Compare its fingerprint by another way, such as the phone.`,
    ...fields(
      [
        ['File', file],
        ['Fingerprint', fingerprint, 'strong'],
      ],
      Infinity,
    ),
  ];
}

function outcomeLines(outcome: commands.Outcome, name: string, role?: JoinRequest['role']): Line[] {
  if (outcome.step === 'consented')
    return [`Your consent is in ${outcome.file}. Send it to the operator.`];
  if (outcome.step === 'welcomed') {
    const again = `The market does not count on ${name} yet. Once it has joined, and its peer can be reached from here, run this command again.`;
    return [...sendingLines(name, outcome), ...cautionLines(role === 'reader' ? [] : [again])];
  }
  const { step, witnesses } = outcome;
  const rule =
    witnesses.length > 0
      ? `the operator and any one of: ${witnesses.join(', ')}`
      : 'only the operator';
  return [
    { text: `${name} is ${step}. A write needs ${rule}.`, style: 'good' },
    ...(outcome.isOperators ? [SPREAD_THE_NEWS] : []),
    ...cautionLines(quorumCautions(witnesses.length)),
  ];
}
