import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { KIB, MIB } from '../../protocol/limits';
import { inMinutes, type Market, marketAt, success } from '../support/http';
import { CLI, runCli, type Serve, startServe } from '../support/serve';
import { until } from '../support/wait';
import { expectRefusal } from '../http/fixture';

const succeeds = (command: string, ...args: string[]) => spawnSync(command, args).status === 0;
const mount = (path: string) => succeeds('mount', '-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', path);

function mayMount(): boolean {
  const path = mkdtempSync(join(tmpdir(), 'hps-mount-'));
  const may = mount(path) && succeeds('umount', path);
  rmdirSync(path);
  return may;
}

function testIf(isPossible: boolean, lack: string): jest.It {
  if (!isPossible) console.warn(`SKIPPED, NOT PASSED: the tests of a full disk that need ${lack}`);
  return isPossible ? test : test.skip;
}
const testWithMounts = testIf(mayMount(), 'the right to mount a tmpfs');
const testWithLimits = testIf(succeeds('prlimit', '--version'), 'prlimit');

let dir: string;
let serve: Serve | undefined;
const mounted: string[] = [];
beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), 'hps-disk-'))));
afterEach(async () => {
  await serve?.kill();
  for (const path of mounted.splice(0)) succeeds('umount', '--lazy', path);
  rmSync(dir, { recursive: true, force: true });
});

interface Disk {
  fill(): unknown;
  free(): unknown;
}

function diskAt(folder: string): Disk {
  const path = join(dir, folder);
  mkdirSync(path, { recursive: true });
  expect(mount(path)).toBe(true);
  mounted.push(path);
  const ballast = join(path, 'ballast');
  return {
    fill: () => expect(() => appendFileSync(ballast, Buffer.alloc(33 * MIB))).toThrow('ENOSPC'),
    free: () => rmSync(ballast),
  };
}

function sizeLimit(): Disk {
  const limit = (bytes: string) => succeeds('prlimit', `--pid=${serve!.pid}`, `--fsize=${bytes}:`);
  return { fill: () => limit('0'), free: () => limit('unlimited') };
}

async function start(): Promise<Market> {
  serve = await startServe({ dataDir: join(dir, 'data') });
  return marketAt(serve.url, serve.adminToken);
}

const logged = (text: string) =>
  serve!
    .stderr()
    .split('\n')
    .filter((line) => line.includes(text));
const ready = (market: Market) => market.call('GET', '/health/ready');

/** It asks nothing of the gateway until that has found out for itself. */
async function recovers(market: Market, disk: Disk): Promise<void> {
  disk.free();
  await until('the log says so', () => logged('storing data works again').length > 0);
  expect((await ready(market)).status).toBe(200);
}

async function ledgerFills(disk: Disk): Promise<void> {
  const market = await start();
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(100)];
  const [sold, offered] = [await market.publish(pia), await market.publish(pia)];
  const receipt = await success(market.order(cal, sold, {}, 'earlier-order'));
  await market.read(cal, '/v1/assets');

  disk.fill();
  for (let round = 0; round < 5; round++) {
    const refused = await market.order(cal, offered, {}, 'later-order');
    expectRefusal(refused, 'unavailable', /disk is full.* Nothing was done/);
    expectRefusal(await ready(market), 'unavailable', /disk is full/);
  }
  expect((await success(market.call('GET', '/health'))).status).toBe('degraded');
  expect(await market.balance(cal)).toBe(50);
  expect((await market.read(cal, '/v1/assets')).items).toHaveLength(2);
  expect((await market.get(cal, `/v1/assets/${sold.id}/original`)).status).toBe(200);
  expect(await success(market.order(cal, sold, {}, 'earlier-order'))).toEqual(receipt);

  await recovers(market, disk);
  expect((await market.order(cal, offered, {}, 'later-order')).status).toBe(201);
  expect(await market.balance(cal)).toBe(0);
  await serve!.stop();
  expect(logged('"stack"')).toEqual([expect.stringContaining('disk is full')]);
  expect(logged('works again')).toHaveLength(1);
  expect(await runCli(['audit', '--data', serve!.dataDir])).toMatchObject({ status: 0 });
}

describe('orders are refused, reads go on, and the cause is logged once', () => {
  testWithMounts('on a full disk', () => ledgerFills(diskAt('data')));
  testWithMounts('when only the ledger has no room', () => ledgerFills(diskAt('data/ledger')));
  testWithLimits('past a limit on file size', () => ledgerFills(sizeLimit()));
});

testWithMounts(
  'a gateway is not ready on a full disk, even before a write has failed',
  async () => {
    const disk = diskAt('data');
    const market = await start();
    disk.fill();
    expectRefusal(await ready(market), 'unavailable', /disk is full/);
    await recovers(market, disk);
  },
);

testWithMounts.each(['spool', 'store'])(
  'an upload is refused while the %s is full',
  async (part) => {
    const disk = diskAt(`data/${part}`);
    const market = await start();
    const pia = await market.register('photographer');
    const form = { file: randomBytes(512 * KIB), kind: 'file' };
    disk.fill();
    expectRefusal(await market.upload(pia, form), 'unavailable', /disk is full.* Nothing was done/);
    expectRefusal(await ready(market), 'unavailable', /disk is full/);
    await recovers(market, disk);
    await market.publish(pia, form);
  },
);

testWithMounts.each(['spool', 'store'])('an upload is refused by a read-only %s', async (part) => {
  diskAt(`data/${part}`);
  const remount = (mode: string) => succeeds('mount', '-o', `remount,${mode}`, mounted[0]!);
  const disk = { fill: () => remount('ro'), free: () => remount('rw') };
  const market = await start();
  const pia = await market.register('photographer');
  disk.fill();
  expectRefusal(await market.upload(pia), 'unavailable', /disk is read-only/);
  expectRefusal(await ready(market), 'unavailable', /disk is read-only/);
  await recovers(market, disk);
  expect(logged('store failed')).toHaveLength(part === 'store' ? 1 : 0);
});

testWithMounts('a preview that cannot be kept is still shown', async () => {
  const disk = diskAt('data');
  const market = await start();
  const pia = await market.register('photographer');
  const create = { width: 64, height: 48, channels: 3, background: 'teal' } as const;
  const file = await sharp({ create }).jpeg().toBuffer();
  const { id } = await market.publish(pia, { file, embargo: inMinutes(60) });
  disk.fill();
  expect((await market.get(pia, `/v1/assets/${id}/preview`)).status).toBe(200);
});

testWithMounts('a gateway that cannot start on a full disk says why', async () => {
  const disk = diskAt('data');
  await start();
  await serve!.stop();
  rmSync(join(dir, 'data/ledger/ledger.db-shm'), { force: true });
  disk.fill();
  await expect(start()).rejects.toThrow(/Cannot open the ledger.* full/);
});

testWithMounts('a search says why its index cannot keep up, and it catches up later', async () => {
  const disk = diskAt('data');
  for (const part of ['store', 'spool', 'ledger']) diskAt(`data/${part}`);
  mounted.reverse();
  const market = await start();
  const pia = await market.register('photographer');
  disk.fill();
  const assets = [await market.publish(pia), await market.publish(pia)];
  expectRefusal(await market.get(pia, '/v1/assets'), 'unavailable', /disk is full/);
  expectRefusal(await ready(market), 'unavailable', /disk is full/);
  expect(logged('indexing failed')).toHaveLength(1);
  await recovers(market, disk);
  expect((await market.read(pia, '/v1/assets')).items).toEqual(assets.reverse());
});

testWithMounts('a gateway outlives a log that has no room, and then logs again', async () => {
  const disk = diskAt('logs');
  const logPath = join(dir, 'logs/gateway.log');
  const log = openSync(logPath, 'a');
  const args = [CLI, 'serve', '--port', '0', '--data', join(dir, 'data')];
  const child = spawn(process.execPath, args, { env: {}, stdio: ['ignore', 'pipe', log] });
  const exited = once(child, 'exit');
  closeSync(log);
  try {
    let greeting = '';
    child.stdout!.on('data', (text) => (greeting += text));
    await until('it is ready', () => /ready at \S+\n/.test(greeting));
    const market = await marketAt(/ready at (\S+)/.exec(greeting)![1]!, '');
    disk.fill();
    // More lines than fit in the rest of the file's last page.
    for (let line = 0; line < 50; line++) await success(market.call('GET', '/health'));
    disk.free();
    await success(market.call('GET', '/health/live'));
    await until('it logs again', () => readFileSync(logPath, 'utf8').includes('/health/live'));
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
});
