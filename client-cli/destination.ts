import { constants } from 'node:fs';
import { access, lstat, stat } from 'node:fs/promises';
import { dirname, extname, join, sep } from 'node:path';
import { CommandError, UsageError } from './exit';
import { errorCode } from './library/whole-file';

const MAX_NAME_BYTES = 255;
const MAX_EXTENSION_LENGTH = 16;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** A stranger chose this name. It must not leave the folder, hide, or pass for an option. */
export function safeFileName(given: string, fallback: string): string {
  const cleaned = given
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}/\\:*?"<>|]/gu, '_')
    .replace(/^[.\s~-]+/, '_')
    .replace(/[.\s]+$/, '');
  if (/^_*$/.test(cleaned)) return fallback;
  const name = WINDOWS_DEVICE.test(cleaned) ? `_${cleaned}` : cleaned;
  const extension = extname(name).length <= MAX_EXTENSION_LENGTH ? extname(name) : '';
  const stem = Array.from(name.slice(0, name.length - extension.length));
  while (Buffer.byteLength(stem.join('') + extension) > MAX_NAME_BYTES) stem.pop();
  return stem.join('') + extension;
}

export interface DestinationOptions {
  output?: string;
  force?: boolean;
}

/** Where a download will go, checked as far as it can be before there is anything to save. */
export async function chooseDestination(
  fileName: string,
  { output = '.', force }: DestinationOptions,
): Promise<string> {
  if (output === '' || output === '-') throw new UsageError('--output must name a file or folder.');
  const intoFolder = output.endsWith(sep) || (await ifThere(stat(output)))?.isDirectory();
  const path = intoFolder ? join(output, fileName) : output;

  const existing = await ifThere(lstat(path));
  if (existing && !existing.isFile() && !existing.isSymbolicLink()) {
    throw new CommandError(
      'file_exists',
      `${path} is not an ordinary file. Choose another --output.`,
    );
  }
  if (existing && !force) {
    const advice = 'Choose another --output, or add --force to replace it.';
    throw new CommandError('file_exists', `${path} already exists. ${advice}`);
  }
  await access(dirname(path), constants.W_OK);
  return path;
}

async function ifThere<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}
