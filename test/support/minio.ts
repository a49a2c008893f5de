import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'minio';

// A store without credentials asks a cloud's metadata address for some. No test may, nor its children.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 45_000;

/** NAME_BIN names the program or its folder. */
export function findProgram(name: string): string | undefined {
  const { [`${name.toUpperCase()}_BIN`]: named, PATH = '' } = process.env;
  const candidates = named
    ? [named, join(named, name)]
    : PATH.split(delimiter).map((folder) => join(folder, name));
  return candidates.find((path) => {
    try {
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

/** `describe`, or a skip that says so when the server is not installed. */
export function describeWith(program: string, name: string, body: () => void): void {
  if (findProgram(program)) return describe(name, body);
  // Straight to stderr, since Jest can be told to hide the console.
  process.stderr.write(
    `\n*** SKIPPED, NOT PASSED: ${name}\n*** The S3 server ${program} is not on PATH or in ${program.toUpperCase()}_BIN.\n\n`,
  );
  describe.skip(name, body);
}

export const describeMinio = (name: string, body: () => void) => describeWith('minio', name, body);

export interface Minio {
  port: number;
  /** The server's own files, with a folder for each bucket. */
  dataDir: string;
  accessKey: string;
  secretKey: string;
  /** For going behind a store's back. */
  client: Client;
  /** With the credentials in it. `bucket` may be followed by a prefix. */
  storeUrl(bucket: string): string;
  /** Kills the server, even a suspended one, and keeps its data. */
  stop(): Promise<void>;
  /** Starts it again, on the same port and data. Does nothing if it is running. */
  start(): Promise<void>;
  signal(signal: NodeJS.Signals): void;
  remove(): Promise<void>;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Starts a throw-away server on loopback. Call `remove` when done. */
export async function startMinio(): Promise<Minio> {
  const program = findProgram('minio');
  if (!program) throw new Error('minio is not on PATH or in MINIO_BIN');
  const dir = mkdtempSync(join(tmpdir(), 'hps-minio-'));
  const [port, consolePort] = (await freePorts(2)) as [number, number];
  const accessKey = `access${randomBytes(6).toString('hex')}`;
  const secretKey = `secret${randomBytes(12).toString('hex')}`;
  const client = new Client({
    endPoint: HOST,
    port,
    useSSL: false,
    accessKey,
    secretKey,
    retryOptions: { disableRetry: true },
  });
  let server: ChildProcess | undefined;
  const isRunning = () => server?.exitCode === null && server.signalCode === null;

  async function start() {
    if (isRunning()) return;
    const addresses = [
      '--address',
      `${HOST}:${port}`,
      '--console-address',
      `${HOST}:${consolePort}`,
    ];
    server = spawn(program!, ['server', join(dir, 'data'), '--quiet', ...addresses], {
      stdio: ['ignore', 'ignore', 'pipe'],
      // None of the developer's own MinIO settings or certificates may apply.
      env: {
        PATH: process.env.PATH,
        HOME: dir,
        MINIO_ROOT_USER: accessKey,
        MINIO_ROOT_PASSWORD: secretKey,
        // So that BUCKET.localhost names a bucket.
        MINIO_DOMAIN: 'localhost',
        MINIO_UPDATE: 'off',
        MINIO_BROWSER: 'off',
      },
    });
    let said = '';
    server.stderr!.on('data', (text) => (said += text));
    server.on('error', (error) => (said += error.message));
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await client.listBuckets().catch(() => undefined))) {
      if (!isRunning() || Date.now() > deadline) throw new Error(`MinIO did not start: ${said}`);
      await sleep(25);
    }
  }

  async function stop() {
    if (!isRunning()) return;
    const ended = once(server!, 'exit');
    server!.kill('SIGKILL');
    await ended;
  }

  async function remove() {
    await stop();
    rmSync(dir, { recursive: true, force: true });
  }

  try {
    await start();
  } catch (error) {
    await remove();
    throw error;
  }
  return {
    port,
    dataDir: join(dir, 'data'),
    accessKey,
    secretKey,
    client,
    storeUrl: (bucket) => `s3+http://${accessKey}:${secretKey}@${HOST}:${port}/${bucket}`,
    stop,
    start,
    signal: (signal) => void server!.kill(signal),
    remove,
  };
}
