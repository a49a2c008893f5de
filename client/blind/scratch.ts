/** Where a publisher's or a mailbox's ciphertext lies on its way out or in. */
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '../../support/durable-file';

/** Another command may be at work on anything younger. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Gives `work` an empty folder. Also removes what commands that were killed have left. */
export async function withScratch<T>(
  home: string,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const parent = join(home, 'scratch');
  await makePrivateFolder(parent);
  for (const name of await readdir(parent)) {
    const left = await stat(join(parent, name)).catch(() => undefined);
    if (left && Date.now() - left.mtimeMs > ABANDONED_AFTER_MS) await remove(join(parent, name));
  }
  const folder = await mkdtemp(join(parent, 'file-'));
  try {
    return await work(folder);
  } finally {
    await remove(folder);
  }
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
