import { join } from 'node:path';
import { z } from 'zod';
import { Identity } from '../../confidential/identity';
import { SetupError } from '../../protocol/setup-error';
import { createRecord, readRecord } from '../records';

export const IDENTITY_FILE = 'identity.json';

export const IdentityRecord = z.object({
  seed: z.string().regex(/^[0-9a-f]{64}$/, 'must be 32 bytes in hex'),
  /** Whose they are, so that a folder is not used for two parties by mistake. */
  owner: z.string(),
});

export interface OwnedIdentity {
  identity: Identity;
  owner: string;
}

export async function readIdentity(folder: string): Promise<OwnedIdentity | undefined> {
  const record = await readRecord(join(folder, IDENTITY_FILE), IdentityRecord);
  return record && { identity: new Identity(Buffer.from(record.seed, 'hex')), owner: record.owner };
}

/** Gives the folder's identity, which is a new one unless it has one. */
export async function ensureIdentity(folder: string, owner: string): Promise<OwnedIdentity> {
  for (;;) {
    const existing = await readIdentity(folder);
    if (existing) return existing;
    const seed = new Identity().seed.toString('hex');
    await createRecord(join(folder, IDENTITY_FILE), { owner, seed });
  }
}

/** `owner` names a party, such as "an authority", so that no folder serves two by mistake. */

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
