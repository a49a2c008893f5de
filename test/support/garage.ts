import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from 'minio';
import { findProgram, freePorts, type Minio } from './minio';
import { until } from './wait';

const HOST = '127.0.0.1';
const REGION = 'garage';

export type Garage = Pick<Minio, 'client' | 'storeUrl' | 'remove'>;

const hex = (bytes: number) => randomBytes(bytes).toString('hex');

/** Starts a throw-away Garage of one node on loopback. Call `remove` when done. */
export async function startGarage(): Promise<Garage> {
  const program = findProgram('garage')!;
  const dir = mkdtempSync(join(tmpdir(), 'hps-garage-'));
  const [port, rpcPort] = (await freePorts(2)) as [number, number];
  const [accessKey, secretKey] = [`GK${hex(12)}`, hex(32)];
  const env = { GARAGE_CONFIG_FILE: join(dir, 'garage.toml'), RUST_LOG: 'error' };
  const settings = `
    metadata_dir = ${JSON.stringify(join(dir, 'meta'))}
    data_dir = ${JSON.stringify(join(dir, 'data'))}
    db_engine = "sqlite"
    replication_factor = 1
    rpc_bind_addr = "${HOST}:${rpcPort}"
    rpc_public_addr = "${HOST}:${rpcPort}"
    rpc_secret = "${hex(32)}"
    [s3_api]
    s3_region = "${REGION}"
    api_bind_addr = "${HOST}:${port}"
  `;
  writeFileSync(env.GARAGE_CONFIG_FILE, settings, { mode: 0o600 });
  const server = spawn(program, ['server'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(server, 'exit');
  const garage = async (...args: string[]) =>
    (await promisify(execFile)(program, args, { env })).stdout.trim();

  async function remove() {
    server.kill('SIGKILL');
    await ended;
    rmSync(dir, { recursive: true, force: true });
  }

  try {
    await until(() => garage('status').then(Boolean, () => false));
    const [node] = (await garage('node', 'id', '--quiet')).split('@');
    await garage('layout', 'assign', '--zone', 'here', '--capacity', '1G', node!);
    await garage('layout', 'apply', '--version', '1');
    await garage('key', 'import', '--yes', accessKey, secretKey);
    await garage('key', 'allow', '--create-bucket', accessKey);
  } catch (error) {
    await remove();
    throw error;
  }
  const address = { endPoint: HOST, port, useSSL: false, region: REGION };
  return {
    client: new Client({ ...address, accessKey, secretKey }),
    storeUrl: (bucket) => `s3+http://${accessKey}:${secretKey}@${HOST}:${port}/${bucket}`,
    remove,
  };
}
