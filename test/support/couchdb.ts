import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { environment, freePort, LOOPBACK, startProcess } from './process';
import { findProgram } from './programs';
import { until } from './wait';

/** A throw-away CouchDB. */
export async function startCouchDb() {
  const program = findProgram('couchdb')!;
  const dir = mkdtempSync(join(tmpdir(), 'hps-couchdb-'));
  const [port, password] = [await freePort(), randomUUID()];
  const settings = [
    ...['[couchdb]', 'single_node = true', `database_dir = ${dir}`, `view_index_dir = ${dir}`],
    // The Snappy of conda-forge's build garbles a text that repeats one character of three bytes.
    'file_compression = none',
    ...['[cluster]', 'q = 1', 'n = 1', '[admins]', `admin = ${password}`, '[log]', 'level = error'],
    ...['[chttpd]', `port = ${port}`, `bind_address = ${LOOPBACK}`],
  ];
  writeFileSync(join(dir, 'local.ini'), settings.join('\n'));
  // With no name, Erlang opens no port for other nodes and starts no port mapper.
  writeFileSync(join(dir, 'vm.args'), '+Bd -noinput +sbwt none +sbwtdcpu none +sbwtdio none\n');
  const env = environment({
    // conda-forge keeps the libraries that it needs three folders up.
    LD_LIBRARY_PATH: join(dirname(program), '../..'),
    COUCHDB_ARGS_FILE: join(dir, 'vm.args'),
    COUCHDB_INI_FILES: `${join(dirname(program), '../etc/default.ini')} ${join(dir, 'local.ini')}`,
  });
  const server = startProcess(program, [], { env });
  const stop = async () => {
    await server.stop('SIGKILL');
    rmSync(dir, { recursive: true, force: true });
  };
  const headers = { authorization: `Basic ${btoa(`admin:${password}`)}` };
  const databases = async (): Promise<string[]> =>
    (await fetch(`http://${LOOPBACK}:${port}/_all_dbs`, { headers })).json();
  await until(async () => {
    if (!server.isRunning()) throw new Error(`CouchDB ended: ${server.output.stderr}`);
    return (await databases().catch(() => undefined))?.includes?.('_users');
  }).catch((error) => stop().then(() => Promise.reject(error)));

  /** The shell lines that make a peer use it, through a proxy's port if one is given. */
  const peerSettings = (through = port) =>
    Object.entries({
      STATEDATABASE: 'CouchDB',
      COUCHDBCONFIG_COUCHDBADDRESS: `${LOOPBACK}:${through}`,
      COUCHDBCONFIG_USERNAME: 'admin',
      COUCHDBCONFIG_PASSWORD: password,
      COUCHDBCONFIG_MAXRETRIES: 3,
      COUCHDBCONFIG_MAXRETRIESONSTARTUP: 10,
      COUCHDBCONFIG_REQUESTTIMEOUT: '35s',
      COUCHDBCONFIG_CACHESIZE: 64,
    })
      .map(([name, value]) => `export CORE_LEDGER_STATE_${name}=${value}`)
      .join('; ');
  return { port, peerSettings, databases, stop };
}
