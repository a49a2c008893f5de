import { generateKeyPairSync, sign as signEitherWay, verify } from 'node:crypto';
import { createSigner, signatureHolds } from './signer';

test.each([
  ['P-256', 32],
  ['P-384', 48],
])('%s signatures verify, and have the low S that Fabric demands', (namedCurve, sizeBytes) => {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve });
  const sign = createSigner(privateKey);

  // Enough to meet values with a leading zero byte, which are encoded shorter.
  for (let index = 0; index < 600; index++) {
    const message = Buffer.from(`message ${index}`);
    const signature = sign(message);
    expect(verify('sha256', message, publicKey, signature)).toBe(true);
    // A value in the upper half would need a padding byte.
    const lengthOfS = signature[5 + signature[3]!];
    expect(lengthOfS).toBeLessThanOrEqual(sizeBytes);
  }
});

test('a signature holds only with the low S', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const message = Buffer.from('message');
  const signatures = Array.from({ length: 100 }, () =>
    signEitherWay('sha256', message, privateKey),
  );
  const isLow = (signature: Buffer) => signature[5 + signature[3]] <= 32;

  expect(signatures.map((each) => signatureHolds(publicKey, message, each))).toEqual(
    signatures.map(isLow),
  );
  expect(signatureHolds(publicKey, Buffer.from('other'), signatures.find(isLow)!)).toBe(false);
});

test('a key that Fabric cannot use is refused', () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'secp256k1' });
  expect(() => createSigner(privateKey)).toThrow(/P-256/);
});
