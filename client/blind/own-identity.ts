/** `owner` names a party, such as "an authority", so that no folder serves two by mistake. */
import type { Identity } from '../../confidential/identity';
import { SetupError } from '../../protocol/setup-error';
import { ensureIdentity, type OwnedIdentity, readIdentity } from '../confidential/identity-file';

export async function ownIdentity(folder: string, owner: string): Promise<Identity | undefined> {
  const saved = await readIdentity(folder);
  return saved && vetted(saved, folder, owner);
}

export async function makeOwnIdentity(folder: string, owner: string): Promise<Identity> {
  return vetted(await ensureIdentity(folder, owner), folder, owner);
}

function vetted(saved: OwnedIdentity, folder: string, owner: string): Identity {
  if (saved.owner === owner) return saved.identity;
  throw new SetupError(`${folder} holds the keys of ${saved.owner}, and not of ${owner}.`);
}
