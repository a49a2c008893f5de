import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Asset, CountedSubscription, Payout } from '../../client';
import { INITIAL_TOPICS } from '../../protocol/topic';
import { drawPhoto } from '../support/photos';
import { spawnCli, startServe } from '../support/serve';

jest.setTimeout(180_000);

let folder: string;
let demo: ReturnType<typeof spawnCli>;
const scratch = () => join(folder, 'tmp');

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'hps-keep-'));
  mkdirSync(scratch());
});
afterEach(async () => {
  demo.child.kill('SIGINT');
  await demo.ended;
  rmSync(folder, { recursive: true, force: true });
});

function start(...args: string[]) {
  demo = spawnCli(['demo', '--keep', ...args], { cwd: folder, env: { TMPDIR: scratch() } });
}

async function opened(): Promise<string> {
  return (await demo.printed(/Open (\S+) in a browser.*Ctrl-C/s))[1]!;
}

/** Logs in with what was printed for that role. */
async function logIn(url: string, role: string) {
  const [, name, password] = await demo.printed(new RegExp(`^  ${role} +(\\S+) +(\\S+)$`, 'm'));
  const session = await fetch(`${url}/v1/sessions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ name, password }),
  });
  const { token, account } = (await session.json()) as { token: string; account: unknown };
  expect(account).toMatchObject({ name, role });

  const get = async <T>(path: string) => {
    const reply = await fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
    expect([path, reply.status]).toEqual([path, 200]);
    return (await reply.json()) as T;
  };
  return { get, list: async <T>(path: string) => (await get<{ items: T[] }>(path)).items };
}

async function expectRemovedByCtrlC(url: string) {
  demo.child.kill('SIGINT');
  expect((await demo.ended).status).toBe(0);
  expect(readdirSync(scratch())).toEqual([]);
  await expect(fetch(`${url}/health`)).rejects.toThrow();
}

test('every role finds its views filled, pictures keep coming, and Ctrl-C removes it all', async () => {
  start();
  const url = await opened();

  const customer = await logIn(url, 'customer');
  const feed = await customer.list<{ asset: Asset }>('/v1/feed?limit=100');
  const assets = feed.map(({ asset }) => asset);
  expect(new Set(assets.map(({ id }) => id)).size).toBeGreaterThanOrEqual(40);
  expect(new Set(assets.flatMap(({ topics }) => topics))).toEqual(new Set(INITIAL_TOPICS));
  expect(new Set(assets.map(({ photographer }) => photographer)).size).toBe(3);
  expect(assets.every((asset) => asset.title && asset.caption && asset.keywords.length)).toBe(true);
  for (const example of [
    { embargo: expect.any(String) },
    { usageTerms: expect.any(String) },
    { version: 3 },
  ]) {
    expect(assets).toContainEqual(expect.objectContaining(example));
  }
  expect(await customer.list('/v1/licences')).toContainEqual(
    expect.objectContaining({ licence: 'exclusive' }),
  );
  expect(await customer.list('/v1/notices')).not.toEqual([]);
  expect((await customer.get<{ balance: number }>('/v1/wallet')).balance).toBeGreaterThan(1000);
  const subscriptions = await customer.list<CountedSubscription>('/v1/subscriptions');
  expect(subscriptions.map(({ unread }) => unread > 0)).toEqual([true, true]);

  const photographer = await logIn(url, 'photographer');
  for (const path of ['/v1/statement', '/v1/edits', '/v1/payouts']) {
    expect(await photographer.list(path)).not.toEqual([]);
  }

  const admin = await logIn(url, 'admin');
  expect(await admin.list('/v1/mints')).toHaveLength(2);
  expect(await admin.list<Payout>('/v1/payouts?status=pending')).toHaveLength(1);
  expect(await admin.get('/v1/settings')).toMatchObject({ feeBasisPoints: 1000 });

  const [, title] = await demo.printed(/^\w+ filed (.+)\n/m);
  expect(await customer.list('/v1/feed?limit=100')).toContainEqual(
    expect.objectContaining({ asset: expect.objectContaining({ title }) }),
  );

  await expectRemovedByCtrlC(url);
  expect(demo.output.stderr).toBe('');
});

test("opens with a single photo of the user's, past a file that is refused", async () => {
  mkdirSync(join(folder, 'mine'));
  writeFileSync(join(folder, 'mine', 'a.jpg'), 'not a picture');
  writeFileSync(join(folder, 'mine', 'b.png'), await drawPhoto('b', { format: 'png' }));
  start('mine');
  const url = await opened();

  const customer = await logIn(url, 'customer');
  expect(await customer.list('/v1/feed')).toMatchObject([{ asset: { fileName: 'b.png' } }]);
  await expectRemovedByCtrlC(url);
  expect(demo.output.stderr).toContain('a.jpg');
});

test('leaves nothing behind when interrupted while it fills the market', async () => {
  start();
  const isFilling = () =>
    readdirSync(scratch()).some((name) => readdirSync(join(scratch(), name)).includes('pictures'));
  while (!isFilling() && demo.child.exitCode === null) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  demo.child.kill('SIGINT');

  expect((await demo.ended).status).toBe(130);
  expect(readdirSync(scratch())).toEqual([]);
});

test('says so when --port is taken', async () => {
  const other = await startServe();
  const { port } = new URL(other.url);
  start('--port', port);
  const { status, stderr } = await demo.ended.finally(() => other.stop());

  expect(status).toBe(1);
  expect(stderr).toContain(port);
  expect(readdirSync(scratch())).toEqual([]);
});
