/** A publisher's or a mailbox's folder. Each has keys of its own, which no account shares. */
import type { BlindCharter } from '../../confidential/blind/charter';
import { type Request, sealRequest } from '../../confidential/blind/letters';
import type { Identity } from '../../confidential/identity';
import { makeOwnIdentity, ownIdentity } from '../confidential/identity-file';
import { chooseCharter, saveCharter, savedCharter } from './charter-file';

export interface Party {
  folder: string;
  identity: Identity;
  charter: BlindCharter;
}

const ownerOf = (type: Request['type']): string => `a ${type}`;

/** Makes the keys if there are none, and gives what is to be handed to the authority. */
export async function makeRequest(
  folder: string,
  request: Request,
  charterPath?: string,
): Promise<Party & { request: Buffer }> {
  const charter = await chooseCharter(folder, charterPath);
  const identity = await makeOwnIdentity(folder, ownerOf(request.type));
  await saveCharter(folder, charter);
  const sealed = await sealRequest(identity, charter.authority, request);
  return { folder, identity, charter, request: sealed };
}

/** A charter that is given takes the saved one's place, as when a broker has moved. */
export async function openParty(
  folder: string,
  type: Request['type'],
  charterPath?: string,
): Promise<Party | undefined> {
  const identity = await ownIdentity(folder, ownerOf(type));
  if (!identity || !(await savedCharter(folder))) return undefined;
  const charter = await chooseCharter(folder, charterPath);
  if (charterPath !== undefined) await saveCharter(folder, charter);
  return { folder, identity, charter };
}
