import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { utils } from 'ssh2';
import type { Stores } from '../../store';
import { getJson, putJson } from '../../store/json-records';

const FOLDER = 'sftp-host-keys/';

export interface HostKey {
  pem: string;
  /** As OpenSSH shows it. */
  fingerprint: string;
}

/**
 * The key by which cameras know all of a market's gateways. A store has no locks, so gateways that
 * start together may each add one. All take the first by name, and so agree once they look again.
 */
export async function marketHostKey(store: Stores): Promise<HostKey> {
  if ((await store.recordsIn(FOLDER)).length === 0) {
    // Cameras and their libraries know ECDSA more widely than Ed25519, or RSA with SHA-2.
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const pem = privateKey.export({ type: 'sec1', format: 'pem' });
    await putJson(store, `${FOLDER}${Date.now()}-${randomUUID()}`, { pem });
  }
  const [first = FOLDER] = await store.recordsIn(FOLDER);
  const { pem = '' } = (await getJson<{ pem: string }>(store, first, { isExpected: true })) ?? {};
  const key = utils.parseKey(pem);
  if (key instanceof Error) throw new Error(`The host key in the record ${first} is unreadable`);
  const digest = createHash('sha256').update(key.getPublicSSH()).digest('base64');
  return { pem, fingerprint: `SHA256:${digest.replace(/=+$/, '')}` };
}
