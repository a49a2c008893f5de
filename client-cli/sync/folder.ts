import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SetupError } from '../../protocol/setup-error';
import { makePrivateFolder, writePrivateFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';

/** The same for every way of naming it, whether or not it exists yet. */
export async function realFolder(path: string): Promise<string> {
  return (
    (await unlessMissing(realpath(path))) ?? join(await realFolder(dirname(path)), basename(path))
  );
}

/** Without the device's number, which changes each time that a share is mounted. */
async function inodeOf(folder: string): Promise<string | undefined> {
  return (await unlessMissing(stat(folder, { bigint: true })))?.ino.toString();
}

/**
 * Gives a check that the path still leads to the folder that `home` is about. In an empty mount
 * point every picture would seem to have been taken away, and a kill would remove nothing.
 */
export async function claimFolder(folder: string, home: string): Promise<() => Promise<void>> {
  const mark = join(home, 'folder');
  if (!existsSync(home)) await mkdir(folder, { recursive: true });
  await makePrivateFolder(home);
  const vet = async (): Promise<void> => {
    const [inode, known] = [await inodeOf(folder), await unlessMissing(readFile(mark, 'utf8'))];
    if (inode === undefined) {
      throw new SetupError(
        `${folder} is gone. Mount it to go on, or remove ${home} to have every picture delivered again.`,
      );
    }
    if (known === undefined) await writePrivateFile(mark, inode);
    else if (known !== inode) {
      throw new SetupError(
        `${folder} is not the folder that was synced before. Mount that one, or remove ${mark} to go on in this one.`,
      );
    }
  };
  await vet();
  return vet;
}
