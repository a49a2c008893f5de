import { randomInt } from 'node:crypto';
import { isWorking, type Key } from '../../protocol/account';
import type { Credential } from '../../protocol/credentials';
import type { CameraLogin, CameraLoginBody, CameraRefusal } from '../../protocol/http/cameras';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { getJson, putJson } from '../../store/json-records';
import { type Records, unlessDamaged } from '../../store/object-store';
import { KeyedMutex } from '../../support/keyed-mutex';
import { everyItem } from '../../support/pages';
import {
  deleteLoginKey,
  saveLoginKey,
  unlockLoginKey,
  unlockNothing,
} from '../accounts/login-keys';
import type { Services } from '../services';

// A camera login is a key with the scope `publish`, which a short password unlocks in the store.
// Only the SFTP server takes that password, and all that it does with the key is to publish.

export type CameraSettings = Omit<CameraLoginBody, 'token' | 'label'>;

interface CameraRecord extends CameraSettings {
  account: string;
  key: string;
}

export interface Camera {
  credential: Credential;
  settings: CameraSettings;
}

const USERNAME = /^[0-9a-z]{8}$/;
const KEPT_REFUSALS = 100;

/** 14 letters from one page of a camera's keyboard, with none that look alike: over 62 bits. */
const PASSWORD = { letters: 'abcdefghjkmnpqrstuvwxyz', length: 14 };

export const usernameOf = (keyId: string): string => keyId.slice(0, 8);
const recordName = (username: string): string => `cameras/${username}`;
const refusalsName = (keyId: string): string => `camera-refusals/${keyId}`;

/** Gives its new password. */
export async function saveCamera(
  store: Records,
  { credential, settings }: Camera,
): Promise<string> {
  const { account, key } = credential;
  const name = recordName(usernameOf(key.id));
  if (((await getJson<CameraRecord>(store, name))?.key ?? key.id) !== key.id) {
    throw new RefusalError(
      'name_taken',
      "This key's username is another camera's. Make a new one.",
    );
  }
  const { letters, length } = PASSWORD;
  const password = Array.from({ length }, () => letters[randomInt(letters.length)]).join('');
  await saveLoginKey(store, account, key, password);
  await putJson(store, name, { ...settings, account, key: key.id } satisfies CameraRecord);
  return password;
}

/** `undefined` if the username or the password is wrong. Its key may have been revoked. */
export async function unlockCamera(
  store: Records,
  username: string,
  password: string,
): Promise<Camera | undefined> {
  const record =
    USERNAME.test(username) && (await getJson<CameraRecord>(store, recordName(username)));
  if (!record) return unlockNothing(password);
  const { account, key: id, ...settings } = record;
  const key = await unlockLoginKey(store, account, id, password);
  return key && { credential: { account, key }, settings };
}

export async function forgetCamera(store: Records, account: string, keyId: string): Promise<void> {
  await deleteLoginKey(store, account, keyId);
  await store.deleteRecord(recordName(usernameOf(keyId)));
  await store.deleteRecord(refusalsName(keyId));
}

export function isCameraScoped({ scopes }: Pick<Key, 'scopes'>): boolean {
  return scopes.join() === 'publish';
}

export function describeCamera(
  { id, label, createdAt }: Key,
  { topics, prices, gps, event, encoding }: CameraSettings,
  refusals: CameraRefusal[],
): CameraLogin {
  const chosen = { topics, prices, gps, event: event ?? null, encoding: encoding ?? null };
  return { id, username: usernameOf(id), label, ...chosen, createdAt, refusals };
}

/** Those that work, oldest first. */
export async function camerasOf(
  { reader, store }: Services,
  account: string,
): Promise<CameraLogin[]> {
  await reader.catchUp('clients');
  const now = new Date().toISOString();
  const limit = LIMITS.pageItems;
  const cameras: CameraLogin[] = [];
  const keys = everyItem('', (after) => reader.query('clients', 'Keys', { account, after, limit }));
  for await (const key of keys) {
    if (!isCameraScoped(key) || !isWorking(key, now)) continue;
    const record = await unlessDamaged(
      getJson<CameraRecord>(store, recordName(usernameOf(key.id))),
    );
    if (record?.key !== key.id || record.account !== account) continue;
    cameras.push(describeCamera(key, record, await refusalsOf(store, key.id)));
  }
  return cameras.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

async function refusalsOf(store: Records, keyId: string): Promise<CameraRefusal[]> {
  const reading = getJson<{ refusals: CameraRefusal[] }>(store, refusalsName(keyId));
  return (await unlessDamaged(reading))?.refusals ?? [];
}

const mutex = new KeyedMutex();

/** Lists how a file ended, in place of what its earlier tries had left. */
export function noteOutcome(
  store: Records,
  keyId: string,
  file: string,
  refusal?: Pick<CameraRefusal, 'code' | 'detail'>,
): Promise<void> {
  return mutex.run(keyId, async () => {
    const before = await refusalsOf(store, keyId);
    const others = before.filter((earlier) => earlier.file !== file);
    if (!refusal && others.length === before.length) return;
    const at = new Date().toISOString();
    const own = refusal ? [{ at, file, code: refusal.code, detail: refusal.detail }] : [];
    await putJson(store, refusalsName(keyId), {
      refusals: [...own, ...others].slice(0, KEPT_REFUSALS),
    });
  });
}
