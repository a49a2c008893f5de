import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SCRIPT = `
  const [, , opener, dataDir] = process.argv;
  require(opener).openLedger({ dataDir }).then(async ({ ledger }) => {
    await ledger.close();
    require('node:tls').createSecureContext();
    console.log('TLS works');
  });`;

test('creating a market leaves TLS working in its process, as an S3 store needs', () => {
  const dir = mkdtempSync(join(tmpdir(), 'hps-first-'));
  try {
    const script = join(dir, 'start.js');
    writeFileSync(script, SCRIPT);
    const opener = resolve(__dirname, '../../dist/gateway/open-ledger.js');
    const output = execFileSync(process.execPath, [script, opener, join(dir, 'data')]);
    expect(output.toString()).toBe('TLS works\n');
  } finally {
    rmSync(dir, { recursive: true });
  }
});
