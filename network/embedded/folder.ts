import { closeSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lockFolder } from '../../support/folder-lock';
import { createPrivateFile } from '../../support/sqlite';
import { ledgerFileIn } from './ledger-file';

export interface Folder {
  databasePath: string;
  release(): void;
}

/** Creates the ledger's folder if need be, and takes it for this process. */
export function claimFolder(dir: string): Folder {
  const databasePath = ledgerFileIn(dir);
  makePrivateFolder(dir);
  createPrivateFile(databasePath);
  return { databasePath, release: lockFolder(join(dir, 'ledger.lock')) };
}

/** SQLite syncs the folder that holds its files, but not that folder's own entry. */
function makePrivateFolder(dir: string): void {
  const isNew = mkdirSync(dir, { recursive: true, mode: 0o700 }) !== undefined;
  if (!isNew || process.platform === 'win32') return;
  const descriptor = openSync(dirname(dir), 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
