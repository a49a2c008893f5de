import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const COMPILED_ROOT = join(__dirname, '..', '..', '..');
const RULE_FOLDERS = ['chaincode', 'protocol'];

/** Identifies the rules that a peer runs: the SHA-256 of the compiled chaincode and protocol. */
export function chaincodeHash(root: string = COMPILED_ROOT): string {
  const files = RULE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.js'))
      .map((file) => `${folder}/${file}`),
  );
  const hash = createHash('sha256');
  for (const file of files.sort()) {
    const code = readFileSync(join(root, file));
    hash.update(`${file}\0${code.length}\0`).update(code);
  }
  return hash.digest('hex');
}
