import { randomUUID } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from '../protocol/setup-error';
import { describeObjectStore, writeLocalFile } from '../test/support/store-suite';
import { openStore } from '../test/support/stores';

const createFolder = () => mkdtemp(join(tmpdir(), 'hyperpubsub-store-'));

describeObjectStore('A folder', async () => {
  const dir = await createFolder();
  return {
    open: () => openStore(dir),
    damageBlob: (sha256, content) =>
      writeFile(join(dir, 'blobs', sha256.slice(0, 2), sha256), content),
    dispose: () => rm(dir, { recursive: true }),
  };
});

describe('A folder store on disk', () => {
  let parent: string;
  let dir: string;

  beforeEach(async () => {
    parent = await createFolder();
    dir = join(parent, 'new', 'store');
  });

  afterEach(() => rm(parent, { recursive: true }));

  const openAndClose = async () => (await openStore(dir)).close();

  test('can be read by its owner only', async () => {
    const store = await openStore(dir);
    await store.putBlob(await writeLocalFile(parent, Buffer.from('blob')));
    await store.putRecord('logins/pia', Buffer.from('key'));
    await store.close();

    const names = ['.', ...(await readdir(dir, { recursive: true }))];
    const modes = await Promise.all(names.map(async (name) => (await stat(join(dir, name))).mode));

    expect(new Set(modes.map((mode) => mode & 0o777))).toEqual(new Set([0o600, 0o700]));
  });

  test('leaves no temporary file after a write, done or failed', async () => {
    const store = await openStore(dir);
    const file = await writeLocalFile(parent, Buffer.from('blob'));
    await store.putBlob(file);
    await expect(store.putBlob({ ...file, sha256: '0'.repeat(64) })).rejects.toThrow();
    await store.close();

    expect(await readdir(join(dir, 'tmp'))).toEqual([]);
  });

  test("sweeps a dead writer's file, but not a live writer's or a stranger's", async () => {
    await openAndClose();
    const [dead, live] = [`${randomUUID()}.partial`, `${randomUUID()}.partial`];
    for (const name of [dead, live, 'notes.txt']) await writeFile(join(dir, 'tmp', name), 'x');
    for (const name of [dead, 'notes.txt']) await utimes(join(dir, 'tmp', name), 0, 0);

    await openAndClose();

    expect((await readdir(join(dir, 'tmp'))).sort()).toEqual([live, 'notes.txt']);
  });

  test.each([
    ['3\n', 'Upgrade HyperPubSub'],
    ['', 'should hold a version number'],
  ])('refuses the format %j and leaves it as it is', async (format, advice) => {
    await openAndClose();
    expect(await readFile(join(dir, 'store-format'), 'utf8')).toBe('1\n');
    await writeFile(join(dir, 'store-format'), format);

    const opening = openStore(dir);

    await expect(opening).rejects.toThrow(SetupError);
    await expect(opening).rejects.toThrow(advice);
    expect(await readFile(join(dir, 'store-format'), 'utf8')).toBe(format);
  });

  test('says so when its path is not a folder', async () => {
    await writeFile(join(parent, 'file'), '');

    await expect(openStore(join(parent, 'file'))).rejects.toThrow(SetupError);
  });
});
