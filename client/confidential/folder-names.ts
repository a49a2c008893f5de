import { readdir } from 'node:fs/promises';
import { errorCode } from '../../support/errors';

/** Sorted, without drafts, and none if the folder is yet to be made. */
export async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).filter((name) => !name.startsWith('.')).sort();
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}
