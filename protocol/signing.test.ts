import { sign } from 'node:crypto';
import { keyFromSeed } from './signing';

test("a seed gives the key and signature of RFC 8032's first test", () => {
  const seed = '9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60';
  const { publicKey, privateKey } = keyFromSeed(Buffer.from(seed, 'hex'));
  expect(Buffer.from(publicKey, 'base64url').toString('hex')).toBe(
    'd75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a',
  );
  expect(sign(null, Buffer.alloc(0), privateKey).toString('hex')).toBe(
    'e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155' +
      '5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b',
  );
});
