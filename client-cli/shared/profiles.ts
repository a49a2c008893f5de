import { readdir } from 'node:fs/promises';
import { z } from 'zod';
import { createRecord, readRecord, replaceRecord } from '../../client/records';
import { unlessMissing } from '../../support/errors';
import { UsageError } from './exit';
import { homePath } from './home';

/** What `publish` uses when it is given no topics, no prices or no encoding. */
const FilingDefaults = z
  .object({
    topics: z.array(z.string()),
    editorial: z.number(),
    commercial: z.number(),
    exclusive: z.number(),
    encoding: z.string(),
  })
  .partial();
export type FilingDefaults = z.infer<typeof FilingDefaults>;

/** A key on this computer, and where to use it. */
const SavedProfile = z.object({
  account: z.string(),
  network: z.string(),
  gateways: z.array(z.string()).min(1),
  token: z.string(),
  defaults: FilingDefaults.optional(),
});
export type SavedProfile = z.infer<typeof SavedProfile>;
type Owner = Omit<SavedProfile, 'token'>;

const Current = z.object({ profile: z.string() });
const EXTENSION = '.json';

function profilePath(name: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(name)) {
    throw new UsageError('A profile is named with up to 64 letters, digits, dots or dashes.');
  }
  return homePath('profiles', name + EXTENSION);
}

export function readProfile(name: string): Promise<SavedProfile | undefined> {
  return readRecord(profilePath(name), SavedProfile);
}

export async function profileNames(): Promise<string[]> {
  const names = (await unlessMissing(readdir(homePath('profiles')))) ?? [];
  const files = names.filter((name) => name.endsWith(EXTENSION));
  return files.map((file) => file.slice(0, -EXTENSION.length)).sort();
}

export async function requireProfile(name: string): Promise<SavedProfile> {
  const profile = await readProfile(name);
  if (profile) return profile;
  const names = await profileNames();
  const advice = names.length > 0 ? `Choose from: ${names.join(', ')}.` : 'Register or log in.';
  throw new UsageError(`There is no profile ${name} in ${homePath()}. ${advice}`);
}

export async function savedDefaults(name: string | undefined): Promise<FilingDefaults | undefined> {
  return name === undefined ? undefined : (await readProfile(name))?.defaults;
}

export async function saveDefaults(name: string, defaults: FilingDefaults): Promise<void> {
  await replaceRecord(profilePath(name), { ...(await requireProfile(name)), defaults });
}

export async function currentProfileName(): Promise<string | undefined> {
  return (await readRecord(homePath('current.json'), Current))?.profile;
}

export function makeCurrent(profile: string): Promise<void> {
  return replaceRecord(homePath('current.json'), { profile });
}

function sameAccount(held: Owner, owner: Owner): boolean {
  return held.account === owner.account && held.network === owner.network;
}

/** The address now serves another market, as it does after `serve` starts on a new folder. */
function marketReplaced(held: Owner, owner: Owner): boolean {
  return (
    held.account === owner.account &&
    held.network !== owner.network &&
    held.gateways.every((url) => owner.gateways.includes(url))
  );
}

export async function checkProfileIsFree(name: string, owner: Owner): Promise<void> {
  const held = await readProfile(name);
  if (!held || sameAccount(held, owner) || marketReplaced(held, owner)) return;
  throw new UsageError(
    `The profile ${name} holds the key of ${held.account} at ${held.gateways.join(', ')}. Choose another --profile, or leave it out.`,
  );
}

/**
 * Saves under `wanted`, or beside it if another account's key is there. The only key ever replaced
 * is an earlier one of the same account. `setAside` is the new name of a profile that made room.
 */
export async function saveProfile(
  wanted: string,
  profile: SavedProfile,
): Promise<{ name: string; setAside?: string }> {
  const held = await readProfile(wanted);
  if (held && marketReplaced(held, profile)) {
    const setAside = await saveBeside(wanted, held, 2);
    await replaceRecord(profilePath(wanted), profile);
    return { name: wanted, setAside };
  }
  return { name: await saveBeside(wanted, profile, 1) };
}

async function saveBeside(stem: string, profile: SavedProfile, first: number): Promise<string> {
  for (let number = first; ; number++) {
    const name = number === 1 ? stem : `${stem.slice(0, 56)}-${number}`;
    if (await createRecord(profilePath(name), profile)) return name;
    const held = await readProfile(name);
    if (held && sameAccount(held, profile)) {
      await replaceRecord(profilePath(name), { defaults: held.defaults, ...profile });
      return name;
    }
  }
}
