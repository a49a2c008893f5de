import { join } from 'node:path';
import { BlindCharter, isGenuine } from '../../confidential/blind/charter';
import { ConfidentialError, damaged } from '../../confidential/errors';
import { fingerprintOf } from '../../protocol/sealed';
import { SetupError } from '../../protocol/setup-error';
import { spacedFingerprint } from '../confidential/fingerprint';
import { readRecord, replaceRecord } from '../records';
import { readHandedRecord } from './handed-file';

export const charterIn = (folder: string): string => join(folder, 'charter.json');

export async function readCharter(path: string): Promise<BlindCharter> {
  const charter = await readHandedRecord(path, BlindCharter, "an authority's charter");
  if (isGenuine(charter)) return charter;
  throw damaged(path, 'it was altered after its authority signed it');
}

export function savedCharter(folder: string): Promise<BlindCharter | undefined> {
  return readRecord(charterIn(folder), BlindCharter);
}

/** The given one, which must be by the same authority as any that the folder has, or else that. */
export async function chooseCharter(folder: string, path?: string): Promise<BlindCharter> {
  const saved = await savedCharter(folder);
  const charter = path === undefined ? saved : await readCharter(path);
  if (!charter)
    throw new SetupError("The first time, name the authority's charter with --charter.");
  const [was, is] = [fingerprintOf((saved ?? charter).authority), fingerprintOf(charter.authority)];
  if (was === is) return charter;
  throw new ConfidentialError(
    'key_changed',
    `WARNING: THIS CHARTER IS ANOTHER AUTHORITY'S, ${spacedFingerprint(is)}. ${folder} belongs to ${spacedFingerprint(was)}. Nothing was done. To deal with both, choose another name or folder.`,
  );
}

export function saveCharter(folder: string, charter: BlindCharter): Promise<void> {
  return replaceRecord(charterIn(folder), charter);
}
