import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { results, sellPhoto } from '../fabric/operator';
import { beginUpload, filesIn } from '../http/fixture';
import { exposedFiles } from '../support/file-modes';
import { marketAt } from '../support/http';
import { startServe } from '../support/serve';
import { until } from '../support/wait';

jest.setTimeout(180_000);

const root = mkdtempSync(join(tmpdir(), 'hps-modes-'));
let umask: number;
beforeAll(() => {
  umask = process.umask(0o022);
  chmodSync(root, 0o755);
});
afterAll(() => {
  process.umask(umask);
  rmSync(root, { recursive: true });
});

/** Made beforehand and open to all, so that each file must protect itself. */
function openFolder(name: string): string {
  mkdirSync(join(root, name), { recursive: true });
  return join(root, name);
}

test('the walk finds a file that others could read, unless a folder keeps them out', () => {
  const dir = openFolder('planted');
  writeFileSync(join(dir, 'secret'), '');
  expect(exposedFiles(dir)).toEqual([join(dir, 'secret')]);

  chmodSync(dir, 0o700);

  expect(exposedFiles(dir)).toEqual([]);
});

test('serve and the CLI leave no secret or data that others could read', async () => {
  const [dataDir, home, second] = [openFolder('data'), openFolder('home'), openFolder('second')];
  for (const part of ['ledger', 'spool', 'store']) openFolder(`data/${part}`);
  const key = join(root, 'store.key');
  await results(['store', 'key', key]);
  const serve = await startServe({ dataDir, args: ['--backup-store', second, '--store-key', key] });
  // The user's own files, which follow the umask as any download does.
  const photos = [join(home, 'bought.jpg'), join(home, 'photo.jpg')];
  const exposed = () => exposedFiles(root).filter((path) => !photos.includes(path));
  try {
    await sellPhoto(home, join(dataDir, 'admin.token'), serve.url);
    await results(['backup', openFolder('backup'), '--data', dataDir, '--store-key', key]);
    const market = await marketAt(serve.url, serve.adminToken);
    const { token } = await market.register('photographer');
    const upload = await beginUpload(serve.url, token, { file: readFileSync(photos[1]!) });
    await until('the upload is spooled', () => filesIn(join(dataDir, 'spool')).length > 0);

    expect(exposed()).toEqual([]);
    upload.cut();
  } finally {
    await serve.stop();
  }
  await results(['restore', join(root, 'backup'), '--data', openFolder('new'), '--store-key', key]);

  expect(exposed()).toEqual([]);
});
