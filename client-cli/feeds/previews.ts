import { constants } from 'node:fs';
import { access, mkdir, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Asset, Client } from '../../client';
import { checked } from '../../client/connection';
import { RefusalError } from '../../protocol/refusals';
import { ShortId, Version } from '../../protocol/scalars';
import { writeWholeFile } from '../../support/durable-file';

/** A folder of previews named `ID-vVERSION.jpg`, in which nothing of a killed asset stays. */
export class PreviewFolder {
  private constructor(
    private readonly client: Client,
    private readonly folder: string,
  ) {}

  static async open(client: Client, folder: string): Promise<PreviewFolder> {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
    return new PreviewFolder(client, resolve(folder));
  }

  /** Gives the path of this version's preview, if it has one. */
  async update(asset: Asset, signal: AbortSignal): Promise<string | undefined> {
    // Replies are not checked on arrival, and these two become a path.
    const id = checked(ShortId, asset.id, "The asset's id");
    const version = checked(Version, asset.version, "The asset's version");
    if (asset.kind === 'file' && asset.cover === null && asset.status !== 'killed')
      return undefined;

    const jpeg = asset.status === 'killed' ? 'killed' : await this.fetch(id, version, signal);
    if (jpeg === 'killed') await this.remove(id);
    if (typeof jpeg === 'string') return undefined;
    const path = join(this.folder, `${id}-v${version}.jpg`);
    await writeWholeFile(path, (file) => file.writeFile(jpeg), { overwrite: true });
    return path;
  }

  private async fetch(
    id: string,
    version: number,
    signal: AbortSignal,
  ): Promise<Buffer | 'killed' | 'none'> {
    try {
      return await this.client.preview(id, { version, signal });
    } catch (error) {
      if (error instanceof RefusalError && error.code === 'asset_killed') return 'killed';
      if (error instanceof RefusalError && error.code === 'not_found') return 'none';
      throw error;
    }
  }

  private async remove(id: string): Promise<void> {
    const own = new RegExp(`^${id}-v\\d+\\.jpg$`);
    for (const name of await readdir(this.folder)) {
      if (own.test(name)) await rm(join(this.folder, name), { force: true });
    }
  }
}
