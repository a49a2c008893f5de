import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { refusal, results } from '../fabric/operator';
import { filesHolding } from '../http/fixture';
import { type Market, marketAt } from '../support/http';
import { runCli, startServe } from '../support/serve';

jest.setTimeout(180_000);

const MARKER = 'a marker that only plain storage shows';
const root = mkdtempSync(join(tmpdir(), 'hps-store-key-'));
const dataDir = join(root, 'data');
afterAll(() => rmSync(root, { recursive: true }));

async function newKey(name: string): Promise<string> {
  return (await results(['store', 'key', join(root, name)]))[0].file;
}

async function serving<T>(args: string[], work: (market: Market) => Promise<T>): Promise<T> {
  const serve = await startServe({ dataDir, args });
  return marketAt(serve.url, serve.adminToken).then(work).finally(serve.stop);
}

test('store key makes a private file, and never overwrites one', async () => {
  const file = await newKey('once');
  const key = readFileSync(file, 'utf8');

  expect(await refusal(['store', 'key', file])).toContain('exists');

  expect(readFileSync(file, 'utf8')).toBe(key);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a plain market takes a key, is encrypted while it runs, and then starts with no other', async () => {
  const [key, other] = await Promise.all([newKey('right'), newKey('other')]);
  const form = (text: string) => ({ file: Buffer.from(`${text} ${MARKER}`), kind: 'file' });
  const { pia, old } = await serving([], async (market) => {
    const pia = await market.register('photographer');
    return { pia, old: await market.publish(pia, form('old')) };
  });

  await serving(['--store-key', key, '--quota', '16KiB'], async (market) => {
    const original = async ({ id }: { id: string }) =>
      (await market.get(pia, `/v1/assets/${id}/original`)).bytes;
    const added = await market.publish(pia, form('new'));
    expect((await market.upload(pia)).body.detail).toContain('quota of 16 KiB');
    expect(filesHolding(dataDir, MARKER)).toEqual([expect.stringContaining(old.sha256)]);
    expect(await original(old)).toEqual(form('old').file);

    await results(['store', 'encrypt', '--data', dataDir, '--store-key', key]);

    expect(filesHolding(dataDir, MARKER)).toEqual([]);
    expect(await original(old)).toEqual(form('old').file);
    expect(await original(added)).toEqual(form('new').file);
    expect((await market.post(market.admin, '/v1/store/check', {})).body.items).toEqual([]);
  });

  const serve = ['serve', '--port', '0', '--data', dataDir];
  expect(await refusal(serve)).toContain('Give its key with --store-key');
  expect(await refusal([...serve, '--store-key', other])).toContain('under another key');
  expect(await refusal([...serve, '--store-key', __filename])).toContain('is not a store key');
  expect((await runCli([...serve, '--quota', '0'])).stderr).toContain('--quota takes');
});
