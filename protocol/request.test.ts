import fc from 'fast-check';
import { formatToken, readProof, readToken, signProof } from './credentials';
import { canonicalJson, shortId } from './hashing';
import { intent } from './intents';
import { signatureHolds } from './jws';
import { readRequest, signRequest } from './request';
import { generateKey, keyFromSeed } from './signing';

// The key of RFC 8032, section 7.1, test 1.
const key = keyFromSeed(
  Buffer.from('9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60', 'hex'),
);
const network = 'n'.repeat(20);
const expiresAt = '2027-01-01T00:00:00.000Z';
const minting = intent('coins.mint', { account: 'cal', amount: 5, reference: 'bank 1' });
const request = signRequest({ network, account: 'admin', id: 'r1', expiresAt, ...minting }, key);

test('keys, ids, fingerprints and tokens keep their stored form', () => {
  expect(Buffer.from(key.publicKey, 'base64url').toString('hex')).toBe(
    'd75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a',
  );
  expect(key.id).toBe('t4wj56026n2q1v4ggdsa');
  expect(minting.fingerprint).toBe(
    '1b2b4eb430c06ccca5cd582ca8dccebaab917010d6b4b16a01558fbfe26e05a1',
  );
  expect(formatToken({ account: 'zoë', key })).toBe(
    'hps1.em_Dqw.nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A',
  );
});

test('hashes do not depend on key order, and parts do not run together', () => {
  expect(canonicalJson({ b: [1, { d: null, c: 'é' }], a: 2, z: undefined })).toBe(
    '{"a":2,"b":[1,{"c":"é","d":null}]}',
  );
  expect(shortId('x', 'ab', 'c')).not.toBe(shortId('x', 'a', 'bc'));
});

test('a request is read back as it was signed, on its own network only', () => {
  expect(readRequest(request.compact, network)).toEqual({ ok: true, value: request });
  expect(signatureHolds(request.compact, key.publicKey)).toBe(true);
  expect(signatureHolds(request.compact, generateKey().publicKey)).toBe(false);
  expect(readRequest(request.compact, 'm'.repeat(20))).toMatchObject({
    refusal: { code: 'wrong_network' },
  });
});

test('no change of one character leaves a request that reads and verifies', () => {
  const { compact } = request;
  const place = fc.oneof(fc.nat(compact.length - 1), fc.constant(compact.length - 1));
  fc.assert(
    fc.property(place, fc.constantFrom(...'AQgwBz09-_.= '), (at, character) => {
      fc.pre(compact[at] !== character);
      const altered = compact.slice(0, at) + character + compact.slice(at + 1);
      return !readRequest(altered, network).ok || !signatureHolds(altered, key.publicKey);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a proof and a request cannot stand in for each other', () => {
  const proof = signProof({ account: 'cal', key }, network, expiresAt);
  expect(readProof(proof)).toMatchObject({ ok: true, value: { keyId: key.id } });
  expect(readRequest(proof, network)).toMatchObject({
    refusal: { detail: 'The JWS type must be hps-request.' },
  });
  expect(readProof(request.compact).ok).toBe(false);
});

test('a token survives a trailing line break, and a cut one is refused', () => {
  const token = formatToken({ account: '写真', key });
  expect(readToken(`${token}\r\n`)).toMatchObject({
    value: { account: '写真', key: { id: key.id } },
  });
  expect(readToken(token.slice(0, -1))).toMatchObject({ refusal: { code: 'unauthenticated' } });
});
