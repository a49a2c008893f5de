/** A broker's folder: its keys, its card, the charter and all that it has stored. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeOwnIdentity, ownIdentity } from '../client/confidential/identity-file';
import type { BlindCharter, Role } from '../confidential/blind/charter';
import type { Identity } from '../confidential/identity';
import { lockFolder } from '../support/folder-lock';
import { fingerprintOf } from '../protocol/sealed';
import { SetupError } from '../protocol/setup-error';
import { brokerUrl, Card, cardIn } from '../client/blind/card';
import { chooseCharter, saveCharter, savedCharter } from '../client/blind/charter-file';
import { readRecord, replaceRecord } from '../client/records';
import { BrokerDatabase, databaseIn } from './database';
import { Files } from './files';

export interface Home {
  role: Role;
  identity: Identity;
  charter: BlindCharter;
  database: BrokerDatabase;
  files: Files;
  close(): void;
}

const ownerOf = (role: Role): string => `the ${role}`;

/** Keys that are there already stay, so this also gives a broker a new address. */
export async function createHome(folder: string, role: Role, url: string): Promise<Card> {
  const address = brokerUrl(url);
  const { keys } = await makeOwnIdentity(folder, ownerOf(role));
  const card = { role, url: address, keys };
  await replaceRecord(cardIn(folder), card);
  return card;
}

export async function openHome(folder: string, charterPath?: string): Promise<Home> {
  const role = (await readRecord(cardIn(folder), Card))?.role;
  const identity = role && (await ownIdentity(folder, ownerOf(role)));
  if (!role || !identity) {
    throw new SetupError(
      `There is no broker in ${folder}. Make one with "hyperpubsub blind broker init".`,
    );
  }
  const charter = await chooseCharter(folder, charterPath);
  if (fingerprintOf(charter.brokers[role].keys) !== identity.fingerprint) {
    throw new SetupError(`The charter names another ${role} than the one in ${folder}.`);
  }
  // An empty database would have every file taken for a leftover.
  if ((await savedCharter(folder)) && !existsSync(databaseIn(folder))) {
    throw new SetupError(`${databaseIn(folder)} is missing, and this ${role} has run before.`);
  }

  const release = lockFolder(join(folder, 'broker.lock'));
  try {
    const [database, files] = [new BrokerDatabase(folder), new Files(folder)];
    await files.tidy(database);
    await saveCharter(folder, charter);
    const close = (): void => {
      database.close();
      release();
    };
    return { role, identity, charter, database, files, close };
  } catch (error) {
    release();
    throw error;
  }
}
