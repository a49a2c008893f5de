// @hpke/core names the browser's global types, and Node.js declares the same ones in a namespace.
type CryptoKey = import('node:crypto').webcrypto.CryptoKey;
interface CryptoKeyPair {
  privateKey: CryptoKey;
  publicKey: CryptoKey;
}
