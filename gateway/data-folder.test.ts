import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { claimDataFolder, embeddedLedgerDir, markAsOnFabric } from './data-folder';

let root: string;
let dir: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'hps-claim-'));
  dir = join(root, 'data');
});
afterEach(() => rmSync(root, { recursive: true }));

test('a new folder is private, and has one owner at a time', () => {
  const release = claimDataFolder(dir, 'fabric');
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(() => claimDataFolder(dir, 'fabric')).toThrow(`${dir} is in use`);
  expect(() => claimDataFolder(dir, 'embedded')).toThrow(`${dir} is in use`);
  release();
  claimDataFolder(dir, 'embedded')();
});

test('a folder with an embedded ledger is refused on Fabric, and left free', () => {
  mkdirSync(embeddedLedgerDir(dir), { recursive: true });
  expect(() => claimDataFolder(dir, 'fabric')).toThrow('holds an embedded ledger');
  claimDataFolder(dir, 'embedded')();
});

test('a folder that has been on Fabric gets no embedded ledger', () => {
  claimDataFolder(dir, 'fabric')();
  markAsOnFabric(dir);
  expect(() => claimDataFolder(dir, 'embedded')).toThrow('belongs to a gateway on Fabric');
  claimDataFolder(dir, 'fabric')();
});

test('a file in its place is named', () => {
  writeFileSync(dir, '');
  expect(() => claimDataFolder(dir, 'fabric')).toThrow(`Cannot use the data folder ${dir}`);
});
