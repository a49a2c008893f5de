/** Takes an account's keys, pins, feeds and reading places to another device, under a passphrase. */
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '../../confidential/bytes';
import { damaged } from '../../confidential/errors';
import { Identity } from '../../confidential/identity';
import { lock, unlock } from '../../confidential/passphrase';
import { PasswordBody } from '../../protocol/http/desk-inputs';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { fingerprintOf } from '../../protocol/sealed';
import { IDENTITY_FILE, IdentityRecord } from '../confidential/identity-file';
import { checked } from '../connection';
import { createRecord, namesIn, readRecord } from '../records';
import { writeWholeFile } from '../../support/durable-file';
import type { Keyring } from './keyring';

const MAX_EXPORT_BYTES = 256 * MIB;

/** Everything else can be fetched again. */
const CARRIED =
  /^(pins\/[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*|feeds\/[0-9a-z]{20}\/(charter|request|reading|received\/[0-9a-z]{20}))\.json$/u;

const AnyRecord = z.looseObject({});
const Export = z.object({
  identity: IdentityRecord,
  records: z.record(z.string().regex(CARRIED), AnyRecord),
});

export async function exportKeys(
  keyring: Keyring,
  path: string,
  passphrase: string,
): Promise<void> {
  checked(PasswordBody.shape.password, passphrase, 'The passphrase');
  const { seed } = await keyring.required();
  const records: Record<string, unknown> = {};
  const feeds = await namesIn(join(keyring.folder, 'feeds'));
  for (const folder of [
    'pins',
    ...feeds.flatMap((id) => [`feeds/${id}`, `feeds/${id}/received`]),
  ]) {
    for (const name of await namesIn(join(keyring.folder, folder))) {
      const key = `${folder}/${name}`;
      if (CARRIED.test(key)) records[key] = await readRecord(join(keyring.folder, key), AnyRecord);
    }
  }
  const identity = { owner: keyring.account, seed: seed.toString('hex') };
  const locked = await lock(passphrase, Buffer.from(JSON.stringify({ identity, records })));
  await writeWholeFile(path, (file) => file.writeFile(locked), { mode: 0o600 });
}

/** What this device already has stays. Keys that have since been replaced are moved to `setAside`. */
export async function importKeys(
  keyring: Keyring,
  path: string,
  passphrase: string,
): Promise<{ fingerprint: string; setAside: string | undefined }> {
  if ((await stat(path)).size > MAX_EXPORT_BYTES) throw damaged(path, 'it is far too large');
  const plain = await unlock(passphrase, await readFile(path), path);
  const { identity, records } = readJson(Export, plain, path);
  if (identity.owner !== keyring.account) {
    const detail = `These are the keys of ${identity.owner}, and you are ${keyring.account}. Log in as ${identity.owner} first.`;
    throw new RefusalError('invalid_input', detail);
  }
  const { fingerprint } = new Identity(Buffer.from(identity.seed, 'hex'));
  const present = await keyring.saved();
  let setAside: string | undefined;
  if (present && present.fingerprint !== fingerprint) {
    const listed = await keyring.listed(keyring.account);
    if (!listed || fingerprintOf(listed.keys) !== fingerprint) {
      const detail =
        'This device has other keys, and the market does not list these in their place.';
      throw new RefusalError('key_exists', detail);
    }
    setAside = await keyring.moveAside();
  }
  for (const [key, record] of Object.entries({ [IDENTITY_FILE]: identity, ...records })) {
    await createRecord(join(keyring.folder, key), record);
  }
  return { fingerprint, setAside };
}
