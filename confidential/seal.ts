/** Signed, naming the recipient, and then encrypted to it with HPKE (RFC 9180, base mode). */
import { Aes256Gcm, CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from '@hpke/core';
import { fingerprintOf, type SealingKeys } from '../protocol/sealed';
import { Fields, framed, labelled } from './bytes';
import { damaged } from './errors';
import { canBeSealedTo, type Identity, isSignedBy, SIGNATURE_BYTES } from './identity';
import { KEY_BYTES } from './secrets';

const suite = new CipherSuite({
  kem: new DhkemX25519HkdfSha256(),
  kdf: new HkdfSha256(),
  aead: new Aes256Gcm(),
});

const SIGNED_AS = 'sealed message';

const keyPairs = new WeakMap<Identity, CryptoKeyPair>();

/** `purpose` is not sent. The recipient must give the same, so a message fits one place only. */
export async function seal(
  sender: Identity,
  recipient: SealingKeys,
  purpose: string,
  content: Buffer,
): Promise<Buffer> {
  if (!canBeSealedTo(recipient)) {
    throw damaged(`The key ${fingerprintOf(recipient)}`, 'it is a malformed point');
  }
  const claim = claimOf(purpose, sender.keys, recipient, content);
  const plain = Buffer.concat([
    Buffer.from(sender.keys.sign, 'base64url'),
    Buffer.from(sender.keys.box, 'base64url'),
    sender.sign(SIGNED_AS, claim),
    content,
  ]);
  const recipientPublicKey = await suite.kem.deserializePublicKey(
    Buffer.from(recipient.box, 'base64url'),
  );
  const { enc, ct } = await suite.seal({ recipientPublicKey, info: infoOf(purpose) }, plain);
  return Buffer.concat([new Uint8Array(enc), new Uint8Array(ct)]);
}

/** It is for the caller to judge whether `sender` may say this. */
export async function unseal(
  recipient: Identity,
  purpose: string,
  sealed: Buffer,
  what: string,
): Promise<{ sender: SealingKeys; content: Buffer }> {
  const recipientKey = await keyPairOf(recipient);
  const [enc, encrypted] = [sealed.subarray(0, KEY_BYTES), sealed.subarray(KEY_BYTES)];
  const plain = await suite
    .open({ recipientKey, enc, info: infoOf(purpose) }, encrypted)
    .catch(() => undefined);
  if (!plain) throw damaged(what, 'it was altered, or sealed to other keys');

  const fields = new Fields(Buffer.from(plain), what);
  const publicKey = (): string => fields.take(KEY_BYTES).toString('base64url');
  const sender = { sign: publicKey(), box: publicKey() };
  // Otherwise it would be admitted, and then no answer, nor any batch of answers, could be sealed.
  if (!canBeSealedTo(sender)) throw damaged(what, "its sender's key is a malformed point");
  const signature = fields.take(SIGNATURE_BYTES);
  const content = fields.rest();
  const claim = claimOf(purpose, sender, recipient.keys, content);
  if (isSignedBy(sender, SIGNED_AS, claim, signature)) return { sender, content };
  throw damaged(what, 'its signature does not hold');
}

/** As `unseal`, where only one sender will do. */
export async function unsealFrom(
  expected: SealingKeys,
  ...[recipient, purpose, sealed, what]: Parameters<typeof unseal>
): Promise<Buffer> {
  const { sender, content } = await unseal(recipient, purpose, sealed, what);
  if (fingerprintOf(sender) === fingerprintOf(expected)) return content;
  throw damaged(what, 'somebody else signed it');
}

/** Importing a secret key costs more than using it. */
async function keyPairOf(identity: Identity): Promise<CryptoKeyPair> {
  const pair = keyPairs.get(identity) ?? {
    privateKey: await suite.kem.deserializePrivateKey(identity.boxSecret),
    publicKey: await suite.kem.deserializePublicKey(Buffer.from(identity.keys.box, 'base64url')),
  };
  keyPairs.set(identity, pair);
  return pair;
}

function infoOf(purpose: string): Buffer {
  return labelled('seal', purpose);
}

function claimOf(purpose: string, from: SealingKeys, to: SealingKeys, content: Buffer): Buffer {
  return framed(purpose, from.sign, from.box, to.sign, to.box, content);
}
