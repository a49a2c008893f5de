import { resolve } from 'node:path';
import { isOnPath, MAIN_SCRIPT } from '../shared/entry-point';
import type { Line } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

const indented = (command: string): string => `  ${command}`;

/** What makes `hyperpubsub` work in a terminal where it is not installed. */
export function commandAlias(): string[] {
  return isOnPath() ? [] : [`hyperpubsub() { node ${shellWord(MAIN_SCRIPT)} "$@"; }`];
}

/** The first block works as it is when pasted into another terminal, in any folder. */
export function nextSteps(
  url: string,
  adminTokenFile: string | null,
  registration: 'open' | 'closed',
): Line[] {
  const tokenFile = adminTokenFile === null ? undefined : resolve(adminTokenFile);
  const asAdmin = tokenFile && `--token-file ${shellWord(tokenFile)}`;
  const open = registration === 'open';

  const pasted = [
    ...commandAlias(),
    `export HYPERPUBSUB_GATEWAY=${shellWord(url)}`,
    open && 'hyperpubsub register pia --role photographer --no-password',
    open && 'hyperpubsub register cal --role customer --no-password',
    open && asAdmin && `hyperpubsub admin mint cal 500 --reference first-coins ${asAdmin}`,
    !open && asAdmin && `hyperpubsub whoami ${asAdmin}`,
  ].filter((command) => typeof command === 'string');

  const withPhoto = [
    'hyperpubsub publish PHOTO --topic sport --editorial 50 --profile pia',
    'hyperpubsub feed --topic sport',
    ...(asAdmin
      ? []
      : ['hyperpubsub admin mint cal 500 --reference first-coins --token-file ADMIN.TOKEN']),
    'hyperpubsub buy ID --licence editorial --output bought.jpg',
  ];

  return [
    ...(tokenFile ? [`The admin's token is in ${tokenFile}`] : []),
    '',
    `Open ${url} in a browser for the web page.`,
    `The admin logs in there with "Use a token", and the text of ${tokenFile ? 'that file' : "the market's admin.token"}.`,
    '',
    'To try it from the command line, paste this into another terminal:',
    ...pasted.map(indented),
    ...(open
      ? ['', 'Then sell a PHOTO of yours, and buy it by its ID:', ...withPhoto.map(indented)]
      : []),
    '',
    'Ctrl-C stops the gateway.',
  ];
}
