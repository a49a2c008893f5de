import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar-stream';
import { chaincodeHash } from './code-hash';
import { packageChaincode } from './package';

const connection = { address: 'trades.example:9999', rootCert: 'CA' };
const CODE = 'ab'.repeat(32);

async function unpack(tarGz: Buffer): Promise<Record<string, Buffer>> {
  const archive = extract();
  archive.end(gunzipSync(tarGz));
  const files: Record<string, Buffer> = {};
  for await (const entry of archive) {
    const chunks: Buffer[] = [];
    for await (const chunk of entry) chunks.push(chunk);
    files[entry.header.name] = Buffer.concat(chunks);
  }
  return files;
}

test('a package is of type ccaas and says how to reach the server', async () => {
  const client = { cert: 'CERT', key: 'KEY' };
  const { bytes, label } = await packageChaincode('trades', { ...connection, client }, CODE);

  const outer = await unpack(bytes);
  const inner = await unpack(outer['code.tar.gz']!);
  expect(JSON.parse(`${outer['metadata.json']}`)).toEqual({ type: 'ccaas', label });
  expect(JSON.parse(`${inner['connection.json']}`)).toMatchObject({
    address: 'trades.example:9999',
    tls_required: true,
    root_cert: 'CA',
    client_auth_required: true,
    client_key: 'KEY',
  });
});

// Networks have approved these ids, so the bytes must be the same on every machine and day.
test('the same input always gives the same package id', async () => {
  expect((await packageChaincode('trades', connection, CODE)).packageId).toMatchInlineSnapshot(
    `"hyperpubsub-trades_abababababababab:547a15f572e6471316b9ea362b16e8545fe77a0ee2d1ba3df4b8f33e967a5ad3"`,
  );
});

test('the code hash follows the compiled chaincode and protocol, and nothing else', () => {
  const root = mkdtempSync(join(tmpdir(), 'hps-code-'));
  for (const folder of ['chaincode/trades', 'protocol', 'gateway']) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  const changesHash = (file: string) => {
    const before = chaincodeHash(root);
    writeFileSync(join(root, file), 'code');
    return chaincodeHash(root) !== before;
  };

  const files = ['chaincode/trades/a.js', 'protocol/a.js', 'protocol/a.d.ts', 'gateway/a.js'];
  const changed = files.map(changesHash);
  rmSync(root, { recursive: true });

  expect(changed).toEqual([true, true, false, false]);
});
