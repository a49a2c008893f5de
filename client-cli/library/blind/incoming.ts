/** Where a mailbox's ciphertext lies until it is decrypted. */
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** Another reader of the same mailbox may be at work on anything younger. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Also removes what readers that were killed have left. */
export async function newIncomingPath(mailboxFolder: string): Promise<string> {
  const folder = join(mailboxFolder, 'incoming');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const file = await stat(path).catch(() => undefined);
    if (file && Date.now() - file.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
  return join(folder, randomUUID());
}
