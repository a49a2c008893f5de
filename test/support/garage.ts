import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'minio';
import type { Minio } from './minio';
import { freePort, LOOPBACK, outputOf, startProcess } from './process';
import { findProgram } from './programs';
import { until } from './wait';

const REGION = 'garage';

export type Garage = Pick<Minio, 'client' | 'storeUrl' | 'remove'>;

const hex = (bytes: number) => randomBytes(bytes).toString('hex');

/** Starts a throw-away Garage of one node on loopback. Call `remove` when done. */
export async function startGarage(): Promise<Garage> {
  const program = findProgram('garage')!;
  const dir = mkdtempSync(join(tmpdir(), 'hps-garage-'));
  const [port, rpcPort] = [await freePort(), await freePort()];
  const [accessKey, secretKey] = [`GK${hex(12)}`, hex(32)];
  const env = { GARAGE_CONFIG_FILE: join(dir, 'garage.toml'), RUST_LOG: 'error' };
  const settings = `
    metadata_dir = ${JSON.stringify(join(dir, 'meta'))}
    data_dir = ${JSON.stringify(join(dir, 'data'))}
    db_engine = "sqlite"
    replication_factor = 1
    rpc_bind_addr = "${LOOPBACK}:${rpcPort}"
    rpc_public_addr = "${LOOPBACK}:${rpcPort}"
    rpc_secret = "${hex(32)}"
    [s3_api]
    s3_region = "${REGION}"
    api_bind_addr = "${LOOPBACK}:${port}"
  `;
  writeFileSync(env.GARAGE_CONFIG_FILE, settings, { mode: 0o600 });
  const onOutput = (text: string) => void process.stderr.write(text);
  const server = startProcess(program, ['server'], { env, onOutput });
  const garage = async (...args: string[]) =>
    (await outputOf(startProcess(program, args, { env }))).trim();

  async function remove() {
    await server.stop('SIGKILL');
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
  const address = { endPoint: LOOPBACK, port, useSSL: false, region: REGION };
  return {
    client: new Client({ ...address, accessKey, secretKey }),
    storeUrl: (bucket) => `s3+http://${accessKey}:${secretKey}@${LOOPBACK}:${port}/${bucket}`,
    remove,
  };
}
