import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Minio } from './minio';

/** A store's folder or bucket, for going behind its back. */
export interface Place {
  location: string;
  read(key: string): Promise<Buffer | undefined>;
  write(key: string, content: Buffer): Promise<void>;
  remove(key: string): Promise<void>;
  keys(folder: string): Promise<string[]>;
}

export function folderPlace(parent: string): Place {
  const dir = join(parent, randomUUID());
  return {
    location: dir,
    read: async (key) => (existsSync(join(dir, key)) ? readFileSync(join(dir, key)) : undefined),
    async write(key, content) {
      mkdirSync(dirname(join(dir, key)), { recursive: true });
      writeFileSync(join(dir, key), content);
    },
    remove: async (key) => rmSync(join(dir, key)),
    async keys(folder) {
      if (!existsSync(join(dir, folder))) return [];
      return readdirSync(join(dir, folder), { recursive: true, encoding: 'utf8' })
        .map((name) => folder + name)
        .filter((key) => statSync(join(dir, key), { throwIfNoEntry: false })?.isFile());
    },
  };
}

export function bucketPlace(
  { client, storeUrl }: Pick<Minio, 'client' | 'storeUrl'>,
  prefix = '',
): Place & { bucket: string } {
  const bucket = `test-${randomUUID()}`;
  return {
    bucket,
    location: storeUrl(`${bucket}/${prefix}`),
    read: (key) =>
      client.getObject(bucket, prefix + key).then(buffer, (error) => {
        if (error.code !== 'NoSuchKey') throw error;
        return undefined;
      }),
    write: async (key, content) =>
      void (await client.putObject(bucket, prefix + key, content, content.length)),
    remove: (key) => client.removeObject(bucket, prefix + key),
    async keys(folder) {
      const objects = await client.listObjectsV2(bucket, prefix + folder, true).toArray();
      return objects.map(({ name }) => name.slice(prefix.length));
    },
  };
}

/** Changes one bit in the middle of what is stored. */
export async function damage(place: Place, key: string): Promise<void> {
  const content = (await place.read(key))!;
  content[content.length >> 1]! ^= 1;
  await place.write(key, content);
}

export const unmount = ({ location }: Place) => renameSync(location, `${location}.away`);
export const mount = ({ location }: Place) => renameSync(`${location}.away`, location);
