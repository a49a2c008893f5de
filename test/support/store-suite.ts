import { createHash, randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { LocalFile, ObjectStore } from '../../store/object-store';

/** One empty place to store things in: a folder, or a bucket. */
export interface StoreFixture {
  /** Each call gives another handle on the same place, as another gateway would have. */
  open(): Promise<ObjectStore>;
  /** Replaces a stored blob's content behind the store's back. */
  damageBlob(sha256: string, content: Buffer): Promise<void>;
  dispose(): Promise<void>;
}

export const sha256Of = (content: Buffer) => createHash('sha256').update(content).digest('hex');

export async function writeLocalFile(dir: string, content: Buffer): Promise<LocalFile> {
  const sha256 = sha256Of(content);
  const path = join(dir, sha256);
  await writeFile(path, content);
  return { path, sha256, bytes: content.length };
}

const flipBit = (content: Buffer, at: number) =>
  Buffer.from(content.map((byte, index) => (index === at ? byte ^ 1 : byte)));

/** What every object store promises. */
export function describeObjectStore(name: string, createFixture: () => Promise<StoreFixture>) {
  describe(`${name}, as an object store`, () => {
    let fixture: StoreFixture;
    let store: ObjectStore;
    let other: ObjectStore;
    let spool: string;

    beforeEach(async () => {
      spool = await mkdtemp(join(tmpdir(), 'hyperpubsub-spool-'));
      fixture = await createFixture();
      [store, other] = await Promise.all([fixture.open(), fixture.open()]);
    });

    afterEach(async () => {
      await Promise.all([store.close(), other.close()]);
      await fixture.dispose();
      await rm(spool, { recursive: true });
    });

    async function put(content: Buffer) {
      const file = await writeLocalFile(spool, content);
      await store.putBlob(file);
      return file;
    }

    const storedHash = async (sha256: string) =>
      sha256Of(await buffer((await other.openBlob(sha256))!.stream));

    test.each([0, 1, 65_536, 3_000_001])('gives back a blob of %i bytes', async (bytes) => {
      const file = await put(randomBytes(bytes));

      const blob = await other.openBlob(file.sha256);

      expect(blob!.bytes).toBe(bytes);
      expect(sha256Of(await buffer(blob!.stream))).toBe(file.sha256);
    });

    test('leaves the local file alone, and does not depend on it afterwards', async () => {
      const file = await put(Buffer.from('original'));
      expect(await readFile(file.path, 'utf8')).toBe('original');

      await writeFile(file.path, 'reused');

      expect(await storedHash(file.sha256)).toBe(file.sha256);
    });

    test('has no blob for an unknown hash', async () => {
      expect(await store.openBlob('0'.repeat(64))).toBeUndefined();
    });

    test('takes the same blob from many writers at once', async () => {
      const file = await writeLocalFile(spool, randomBytes(500_000));

      await Promise.all([store, other, store, other].map((writer) => writer.putBlob(file)));

      expect(await storedHash(file.sha256)).toBe(file.sha256);
    });

    test('stores nothing from a file that does not match its hash', async () => {
      const file = await writeLocalFile(spool, Buffer.from('promised'));
      await writeFile(file.path, 'tampered');

      await expect(store.putBlob(file)).rejects.toThrow('does not match its hash');

      expect(await store.openBlob(file.sha256)).toBeUndefined();
    });

    test('keeps a good blob when a wrong file is offered under its hash', async () => {
      const file = await put(Buffer.from('promised'));
      await writeFile(file.path, 'tampered');

      await store.putBlob(file).catch(() => undefined);

      expect(await storedHash(file.sha256)).toBe(file.sha256);
    });

    test('stores nothing from a file that is gone', async () => {
      const file = await writeLocalFile(spool, Buffer.from('gone'));
      await rm(file.path);

      await expect(store.putBlob(file)).rejects.toThrow('ENOENT');

      expect(await store.openBlob(file.sha256)).toBeUndefined();
    });

    describe.each<[string, (content: Buffer) => Buffer]>([
      ['a changed first byte', (content) => flipBit(content, 0)],
      ['a changed last byte', (content) => flipBit(content, content.length - 1)],
      ['its end cut off', (content) => content.subarray(0, 100)],
      ['a byte added', (content) => Buffer.concat([content, Buffer.of(0)])],
      ['as much again added', (content) => Buffer.concat([content, content])],
      ['nothing left', () => Buffer.alloc(0)],
    ])('a blob with %s', (_, damage) => {
      const content = randomBytes(4 * 65_536);
      let file: LocalFile;

      beforeEach(async () => {
        file = await put(content);
        await fixture.damageBlob(file.sha256, damage(content));
      });

      test('fails before its last byte', async () => {
        const blob = (await store.openBlob(file.sha256))!;
        let received = 0;

        const reading = async () => {
          for await (const chunk of blob.stream) received += chunk.length;
        };

        await expect(reading()).rejects.toThrow('does not match its hash');
        expect(received).toBeLessThan(Math.max(blob.bytes, 1));
      });

      test('never fills the length that a reader was promised', async () => {
        let received = 0;

        const reading = async () => {
          const blob = (await store.openBlob(file.sha256, file.bytes))!;
          for await (const chunk of blob.stream) received += chunk.length;
        };

        await expect(reading()).rejects.toThrow('does not match its hash');
        expect(received).toBeLessThan(file.bytes);
      });

      test('is repaired by putting it again', async () => {
        await store.putBlob(file);

        expect(await storedHash(file.sha256)).toBe(file.sha256);
      });
    });

    test('puts, replaces and deletes a record', async () => {
      expect(await other.getRecord('profiles/pia')).toBeUndefined();

      await store.putRecord('profiles/pia', Buffer.from('the first value'));
      await store.putRecord('profiles/pia', Uint8Array.of(0, 255));
      expect(await other.getRecord('profiles/pia')).toEqual(Buffer.of(0, 255));

      await store.deleteRecord('profiles/pia');
      expect(await other.getRecord('profiles/pia')).toBeUndefined();
    });

    test('tells an empty record from a missing one', async () => {
      await store.putRecord('claim', Buffer.alloc(0));

      expect(await store.getRecord('claim')).toEqual(Buffer.alloc(0));
    });

    test('deletes a missing record without complaint', async () => {
      await expect(store.deleteRecord('never/there')).resolves.toBeUndefined();
    });

    test('keeps a record apart from those whose names extend it', async () => {
      const names = ['a', 'a/b', 'a/b/c'];
      for (const record of names) await store.putRecord(record, Buffer.from(record));

      await store.deleteRecord('a/b');

      const values = await Promise.all(names.map((record) => store.getRecord(record)));
      expect(values.map((value) => value?.toString())).toEqual(['a', undefined, 'a/b/c']);
    });

    test('never shows a mix of two values of a record', async () => {
      const values = [Buffer.alloc(200_000, 1), Buffer.alloc(100_000, 2)];
      await store.putRecord('contested', values[0]!);
      let writing = true;

      const writes = Promise.all(
        [store, other].map(async (writer, index) => {
          for (let i = 0; i < 10; i++) await writer.putRecord('contested', values[index]!);
        }),
      ).finally(() => (writing = false));
      const seen = new Set<string>();
      while (writing) seen.add(sha256Of((await other.getRecord('contested'))!));
      await writes;

      expect(values.map(sha256Of)).toEqual(expect.arrayContaining([...seen]));
    });

    test('keeps everything when closed and opened again', async () => {
      const file = await put(Buffer.from('kept'));
      await store.putRecord('kept', Buffer.from('too'));

      await Promise.all([store.close(), other.close()]);
      [store, other] = await Promise.all([fixture.open(), fixture.open()]);

      expect(await storedHash(file.sha256)).toBe(file.sha256);
      expect(await store.getRecord('kept')).toEqual(Buffer.from('too'));
    });

    test.each(['', '/a', 'a/', 'a//b', 'a/../b', 'A', 'a.b', 'a\n', 'a'.repeat(201)])(
      'rejects the record name %j',
      async (record) => {
        await expect(store.putRecord(record, Buffer.of(1))).rejects.toThrow('Not a record name');
        await expect(store.getRecord(record)).rejects.toThrow('Not a record name');
        await expect(store.deleteRecord(record)).rejects.toThrow('Not a record name');
      },
    );

    test.each(['', 'abc', 'A'.repeat(64), 'a/'.repeat(32)])('rejects the hash %j', async (hash) => {
      const file = await writeLocalFile(spool, Buffer.of(1));

      await expect(store.putBlob({ ...file, sha256: hash })).rejects.toThrow('Not a SHA-256');
      await expect(store.openBlob(hash)).rejects.toThrow('Not a SHA-256');
    });
  });
}
