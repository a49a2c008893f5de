import { constants } from 'node:fs';
import { access, lstat, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { unlessMissing } from '../../support/errors';
import { CommandError, UsageError } from './exit';

export interface DestinationOptions {
  output?: string;
  force?: boolean;
  /** False where the command has no `--force` to suggest. */
  canForce?: boolean;
}

/** Where a download will go, checked as far as it can be before there is anything to save. */
export async function chooseDestination(
  fileName: string,
  { output = '.', force, canForce = true }: DestinationOptions,
): Promise<string> {
  if (output === '' || output === '-') throw new UsageError('--output must name a file or folder.');
  const intoFolder = output.endsWith(sep) || (await unlessMissing(stat(output)))?.isDirectory();
  const path = intoFolder ? join(output, fileName) : output;

  const existing = await unlessMissing(lstat(path));
  if (existing && !existing.isFile() && !existing.isSymbolicLink()) {
    throw new CommandError(
      'file_exists',
      `${path} is not an ordinary file. Choose another --output.`,
    );
  }
  if (existing && !force) {
    const advice = canForce
      ? 'Choose another name, or add --force to replace it.'
      : 'Choose another name.';
    throw new CommandError('file_exists', `${path} already exists. ${advice}`);
  }
  await access(dirname(path), constants.W_OK);
  return path;
}
