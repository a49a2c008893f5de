import { join } from 'node:path';
import { ROLE_FILE } from '../chaincode/package';
import { writePrivate, type NetworkFolder } from '../network-folder';

/** Names the folder in which a peer's builder finds `<role>.json`, its own server's connection. */
export const CONNECTIONS_VARIABLE = 'HYPERPUBSUB_CONNECTIONS';

// An organisation approves one package for all its peers, so the address of each peer's own
// chaincode server cannot be in the package.
const SCRIPTS = {
  detect: [`test -f "$1/${ROLE_FILE}"`],
  build: [`cp "$1/${ROLE_FILE}" "$3/"`],
  release: [
    'mkdir -p "$2/chaincode/server"',
    `role=$(cat "$1/${ROLE_FILE}")`,
    `cp "$${CONNECTIONS_VARIABLE}/$role.json" "$2/chaincode/server/connection.json"`,
  ],
};

export function builderDir(folder: NetworkFolder): string {
  return folder.path('builder');
}

/** Writes the external builder through which peers install chaincode without Docker. */
export function writeBuilder(folder: NetworkFolder): void {
  for (const [name, lines] of Object.entries(SCRIPTS)) {
    const script = ['#!/bin/sh', 'set -eu', ...lines, ''].join('\n');
    writePrivate(join(builderDir(folder), 'bin', name), script, 0o700);
  }
}
