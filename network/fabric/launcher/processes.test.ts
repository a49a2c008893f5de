import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NetworkFolder } from '../network-folder';
import { whileLocked, LOCK_FILE } from './lock';
import { isRunning } from './process-identity';
import { ensureRunning, runningProcess, stopAll } from './processes';

const idle = {
  name: 'peer0',
  command: process.execPath,
  args: ['-e', 'setTimeout(() => {}, 60_000)'],
  env: {},
  files: { 'core.yaml': 'one' },
  addresses: [],
};

let root: string;
let folder: NetworkFolder;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'hps-processes-'));
  folder = new NetworkFolder(join(root, 'network'));
  await ensureRunning(folder, idle);
});

afterEach(async () => {
  await stopAll(folder);
  rmSync(root, { recursive: true });
});

test('a process is restarted only when its configuration changes', async () => {
  const first = runningProcess(folder, 'peer0')!;

  await ensureRunning(folder, idle);
  expect(runningProcess(folder, 'peer0')).toEqual(first);

  await ensureRunning(folder, { ...idle, files: { 'core.yaml': 'two' } });
  expect(isRunning(first)).toBe(false);
  expect(runningProcess(folder, 'peer0')).toBeDefined();
});

test('a process that merely has the recorded id is left alone', async () => {
  const real = runningProcess(folder, 'peer0')!;
  const file = folder.nodePath('peer0', 'process.json');
  const record = readFileSync(file);
  writeFileSync(file, JSON.stringify({ ...real, began: 'before the last reboot' }));

  const stopped = await stopAll(folder);
  writeFileSync(file, record);

  expect(stopped).toEqual([]);
  expect(isRunning(real)).toBe(true);
});

test("stopping a copy of the folder leaves the original's processes alone", async () => {
  cpSync(folder.dir, join(root, 'copy'), { recursive: true });

  expect(await stopAll(new NetworkFolder(join(root, 'copy')))).toEqual([]);
  expect(runningProcess(folder, 'peer0')).toBeDefined();
});

test('a paused process is stopped too', async () => {
  const paused = runningProcess(folder, 'peer0')!;
  process.kill(paused.pid, 'SIGSTOP');

  expect(await stopAll(folder)).toEqual(['peer0']);
  expect(isRunning(paused)).toBe(false);
});

test('a program that cannot be run is named, with its log', async () => {
  const start = ensureRunning(folder, { ...idle, name: 'peer1', command: join(root, 'absent') });
  await expect(start).rejects.toThrow(/^peer1 could not be started.*peer1\.log$/s);
});

test("one command holds the folder at a time, but a dead one's lock is taken over", async () => {
  writeFileSync(folder.path(LOCK_FILE), '');

  const nested = whileLocked(folder, () => whileLocked(folder, async () => 'inner'));

  await expect(nested).rejects.toThrow(/Another command/);
  expect(await whileLocked(folder, async () => 'released')).toBe('released');
});
