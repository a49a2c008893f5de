import { createReadStream } from 'node:fs';
import { lstat, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256Hex } from '../../protocol/hashing';
import { syncFolder, writeWholeFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';
import { hashFile } from '../../support/file-chunks';
import type { Journal, Picture, Role } from './journal';

export type Content = string | { path: string; sha256: string };

/** One asset's files in a shared folder. A file is ours only while it has the bytes that we wrote. */
export class OwnFiles {
  /** The paths that this has written. */
  readonly added: string[] = [];

  constructor(
    private readonly folder: string,
    private readonly journal: Journal,
    private readonly picture: Picture,
  ) {}

  /** Its path, unless it has been taken away or changed. */
  async find(role: Role): Promise<string | undefined> {
    for (const file of this.picture.written.filter((one) => one.role === role)) {
      const path = join(this.folder, file.name);
      if ((await hashAt(path)) === file.sha256) return path;
    }
    return undefined;
  }

  /** Its name, if what has that name now is somebody else's, such as an edited copy. */
  async findEdited(role: Role): Promise<string | undefined> {
    const { name } = this.picture.written.findLast((one) => one.role === role) ?? {};
    if (name === undefined || (await this.find(role))) return undefined;
    return (await hashAt(join(this.folder, name))) === undefined ? undefined : name;
  }

  /** Writes it whole, in place of our earlier one. A name that is another's gets a number. */
  async put(role: Role, ending: string, content: Content): Promise<string> {
    const { picture } = this;
    const sha256 = typeof content === 'string' ? sha256Hex(content) : content.sha256;
    for (let number = 1; ; number++) {
      const name = `${picture.stem ?? picture.id}${number > 1 ? `-${number}` : ''}${ending}`;
      const path = join(this.folder, name);
      const found = await hashAt(path);
      const isOurs = picture.written.some((one) => one.name === name && one.sha256 === found);
      if (found !== undefined && found !== sha256 && !isOurs) continue;

      const file = { role, name, sha256 };
      picture.written.push(file);
      this.journal.save(picture);
      if (found !== sha256) {
        const source = typeof content === 'string' ? content : createReadStream(content.path);
        await writeWholeFile(path, (draft) => writeFile(draft, source), { overwrite: isOurs });
        await syncFolder(this.folder);
      }
      await this.remove(role, file);
      this.added.push(path);
      return path;
    }
  }

  /** Removes what is still ours, apart from `kept`. The journal follows once the change is whole. */
  async remove(role: Role, kept?: Picture['written'][number]): Promise<void> {
    const { picture } = this;
    for (const file of picture.written.filter((one) => one.role === role && one !== kept)) {
      const path = join(this.folder, file.name);
      const isThere = file.name !== kept?.name && (await hashAt(path)) === file.sha256;
      if (isThere) await rm(path, { force: true });
      // One that is not found stays ours, since the whole folder may only be out of reach.
      if (isThere || kept) picture.written = picture.written.filter((one) => one !== file);
    }
  }
}

/** `undefined` if the name is free. A link or a folder has no hash, and so is never ours. */
async function hashAt(path: string): Promise<string | undefined> {
  const found = await unlessMissing(lstat(path));
  return found && (found.isFile() ? unlessMissing(hashFile(path)) : 'not a file');
}
