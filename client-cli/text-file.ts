import { readFile } from 'node:fs/promises';

/** Editors add a byte-order mark, and `>` in Windows PowerShell writes UTF-16. */
export async function readTextFile(path: string): Promise<string> {
  return decodeText(await readFile(path));
}

export function decodeText(bytes: Buffer): string {
  const mark = bytes.subarray(0, 2).toString('hex');
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}
