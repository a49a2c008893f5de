import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'minio';
import { freePort, LOOPBACK, type ProcessOptions, type Started, startProcess } from './process';
import { describeWith, findProgram, whyMissing } from './programs';
import { until } from './wait';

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
  /** Of its latest start. */
  pid(): number;
  isRunning(): boolean;
  signal(signal: NodeJS.Signals): void;
  remove(): Promise<void>;
}

export interface MinioOptions extends Pick<ProcessOptions, 'onOutput'> {
  /** For its files. By default, a new temporary folder. */
  dir?: string;
}

/** Starts a throw-away server on loopback. Call `remove` when done. */
export async function startMinio(options: MinioOptions = {}): Promise<Minio> {
  const program = findProgram('minio');
  if (!program) throw new Error(whyMissing('minio'));
  const { dir = mkdtempSync(join(tmpdir(), 'hps-minio-')), onOutput } = options;
  const dataDir = join(dir, 'data');
  const [port, consolePort] = [await freePort(), await freePort()];
  const accessKey = `access${randomBytes(6).toString('hex')}`;
  const secretKey = `secret${randomBytes(12).toString('hex')}`;
  const client = new Client({
    endPoint: LOOPBACK,
    port,
    useSSL: false,
    accessKey,
    secretKey,
    retryOptions: { disableRetry: true },
  });
  const args = [
    ...['server', dataDir, '--quiet', '--address', `${LOOPBACK}:${port}`],
    ...['--console-address', `${LOOPBACK}:${consolePort}`],
  ];
  // None of the developer's own MinIO settings or certificates may apply.
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    MINIO_ROOT_USER: accessKey,
    MINIO_ROOT_PASSWORD: secretKey,
    // So that BUCKET.localhost names a bucket.
    MINIO_DOMAIN: 'localhost',
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
  };
  let server: Started;

  const minio: Minio = {
    port,
    dataDir,
    accessKey,
    secretKey,
    client,
    storeUrl: (bucket) => `s3+http://${accessKey}:${secretKey}@${LOOPBACK}:${port}/${bucket}`,
    pid: () => server.child.pid!,
    isRunning: () => server?.isRunning(),
    signal: (signal) => void server.child.kill(signal),
    async start() {
      if (minio.isRunning()) return;
      server = startProcess(program, args, { env, onOutput });
      const answers = () => {
        if (!server.isRunning()) throw new Error(`MinIO did not start: ${server.output.stderr}`);
        return client.listBuckets().catch(() => false);
      };
      await until('MinIO answers', answers, { pollMs: 25 });
    },
    stop: async () => void (await server.stop('SIGKILL')),
    async remove() {
      await minio.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  try {
    await minio.start();
  } catch (error) {
    await minio.remove();
    throw error;
  }
  return minio;
}
