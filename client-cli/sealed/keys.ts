import { spacedFingerprint } from '../../client/confidential/fingerprint';
import type { NewKeys } from '../../client/sealed/keys';
import { chooseDestination } from '../shared/destination';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { table } from '../terminal/layout';
import { type Line, printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin, requireConsent } from '../terminal/prompt';
import { openSealed } from './open-sealed';

type PassphraseOptions = GlobalOptions & { passphraseStdin?: boolean };

export async function show(options: GlobalOptions): Promise<void> {
  const { sealed, account } = await openSealed(options);
  const fingerprint = await sealed.keys.fingerprint();
  const pins: { account: string; fingerprint: string }[] = [];
  for await (const pin of sealed.keys.pins()) pins.push(pin);
  const pinned = table(
    [
      { head: 'Pinned', cell: (pin) => pin.account },
      { head: 'Fingerprint', cell: (pin) => spacedFingerprint(pin.fingerprint) },
    ],
    pins,
  );
  printResult(
    options,
    { account, fingerprint, pins },
    { text: `The fingerprint of ${account} is ${spacedFingerprint(fingerprint)}`, style: 'strong' },
    ...(pins.length > 0 ? ['', ...pinned] : []),
  );
}

export async function trust(options: GlobalOptions, name: string, parts: string[]): Promise<void> {
  const pin = await (await openSealed(options)).sealed.keys.trust(name, parts.join(''));
  printResult(options, pin, `${pin.account} is pinned to ${spacedFingerprint(pin.fingerprint)}.`);
}

export async function exportTo(options: PassphraseOptions, output: string): Promise<void> {
  const { sealed, account } = await openSealed(options);
  const path = await chooseDestination(`${account}.keys`, { output, canForce: false });
  const passphrase = await askPassphrase(options, 'Choose a passphrase: ');
  if (!options.passphraseStdin && (await askSecret('Repeat it: ')) !== passphrase) {
    throw new UsageError('The two passphrases differ. Nothing was written.');
  }
  await sealed.keys.export(path, passphrase);
  printResult(
    options,
    { path },
    `The keys of ${account} are in ${path}. With its passphrase, it opens all that you can read.`,
  );
}

export async function importFrom(options: PassphraseOptions, path: string): Promise<void> {
  const { sealed } = await openSealed(options);
  const keys = await sealed.keys.import(path, await askPassphrase(options, 'Passphrase: '));
  printResult(options, keys, ...newKeysLines(keys));
}

export async function replace(options: GlobalOptions & { yes?: boolean }): Promise<void> {
  const { sealed } = await openSealed(options);
  await requireConsent(
    options,
    'Your sealed feeds and memberships will end, and everybody must trust your new keys. Replace them?',
    'Nothing was replaced.',
  );
  const keys = await sealed.keys.replace();
  const advice =
    'Tell it to your contacts in person or by phone, then open or join your feeds anew.';
  printResult(options, keys, ...newKeysLines(keys), advice);
}

function askPassphrase({ passphraseStdin }: PassphraseOptions, question: string): Promise<string> {
  if (passphraseStdin) return readStdin();
  if (hasTerminal()) return askSecret(question);
  throw new UsageError('There is no terminal to ask for the passphrase. Use --passphrase-stdin.');
}

function newKeysLines({ fingerprint, setAside }: NewKeys): Line[] {
  return [
    ...(setAside === undefined ? [] : [`The earlier keys were moved to ${setAside}.`]),
    { text: `This device now has the keys ${spacedFingerprint(fingerprint)}.`, style: 'good' },
  ];
}
