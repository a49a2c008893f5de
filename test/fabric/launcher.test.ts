import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { StatusCode } from '@hyperledger/fabric-gateway';
import { connectNetwork } from '../../network/fabric';
import { adminMaterial, nodeMaterial } from '../../network/fabric/launcher/certificates';
import { Launch } from '../../network/fabric/launcher/launch';
import { isFree } from '../../network/fabric/launcher/ports';
import { NetworkFolder } from '../../network/fabric/network-folder';
import type { Ledger } from '../../network/ledger';
import { byChannel } from '../../protocol/channels';
import { MIB } from '../../protocol/limits';
import {
  describeFabric,
  DIST,
  NETWORK_TIMEOUT_MS,
  PATIENT,
  programsWith,
  TestNetwork,
} from '../support/fabric';
import { until } from '../support/wait';
import { hasAccount, register, registration } from './accounts';
import { submitEndorsedBy } from './endorse-as';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const names = byChannel((role) => ({ channel: `news.${role}`, chaincode: `hps_${role}` }));
const portOf = (address: string) => Number(address.split(':')[1]);

// One network lives through these tests, in order, since each start takes seconds.
describeFabric('the launcher', () => {
  let network: TestNetwork;
  let scratch: string;
  let dist: string;
  const squatters: Server[] = [];

  beforeAll(() => {
    network = new TestNetwork();
    scratch = fs.mkdtempSync(join(tmpdir(), 'hps-install-'));
    dist = join(scratch, 'dist');
    fs.cpSync(DIST, dist, { recursive: true });
    fs.symlinkSync(join(DIST, '../node_modules'), join(scratch, 'node_modules'));
  });

  afterAll(async () => {
    for (const server of squatters) server.close();
    await network.remove();
    fs.rmSync(scratch, { recursive: true, force: true });
  });

  const pids = () => Object.fromEntries(network.status().processes.map((p) => [p.name, p.pid]));
  const token = () => fs.readFileSync(join(network.dir, 'admin.token'), 'utf8');

  async function onPeer<T>(peer: number, use: (ledger: Ledger) => Promise<T>): Promise<T> {
    const ledger = await connectNetwork(network.dir, { peer, deadlines: PATIENT });
    return use(ledger).finally(() => ledger.close());
  }

  function stockPeer(...args: string[]) {
    const launch = new Launch(new NetworkFolder(network.dir));
    return launch.peerCommand([...args, ...launch.ordererFlags()]);
  }

  async function squat(name: string) {
    for (const address of network.process(name).addresses) {
      const server = createServer((socket) => socket.destroy());
      squatters.push(server);
      await once(server.listen(portOf(address), '127.0.0.1'), 'listening');
    }
  }

  test('a failed start names the process and its log, and leaves nothing running', async () => {
    // Its peers get as far as the channels, so the next start finds a network half made.
    const script = `
      if [ "$3" = install ]; then
        mkdir '${scratch}/struck' && kill "$(cat '${scratch}/peer1.pid')"; exit 1
      fi
      if [ "$1" = node ]; then echo $$ > "${scratch}/$(basename "$PWD").pid"; fi`;
    const bin = programsWith(join(scratch, 'bin'), 'peer', script);

    const start = network.up({ dist, peers: 2, orderers: 3, names, env: { FABRIC_BIN: bin } });

    await expect(start).rejects.toThrow(/^SetupError: peer1 stopped/);
    await expect(start).rejects.toThrow(network.process('peer1').log);
    expect(fs.statSync(network.process('peer1').log).size).toBeGreaterThan(0);
    expect(network.status().state).toBe('stopped');
    for (const { addresses } of network.status().processes) {
      for (const address of addresses) expect(await isFree(portOf(address))).toBe(true);
    }
  });

  test('the next start finishes the network and opens the market', async () => {
    const progress = await network.up({ dist });

    expect(progress).toContain('Starting 3 orderers and 2 peers');
    expect(network.status()).toMatchObject({ state: 'running', names });
    await onPeer(0, (ledger) => register(ledger, 'ada'));
    expect(await onPeer(1, (ledger) => hasAccount(ledger, 'ada'))).toBe(true);
  });

  test('the folder and its token are private', () => {
    expect(fs.statSync(network.dir).mode & 0o777).toBe(0o700);
    expect(fs.statSync(join(network.dir, 'admin.token')).mode & 0o777).toBe(0o600);
  });

  (process.platform === 'linux' ? test : test.skip)('every socket is on loopback', () => {
    const sockets = Object.values(pids()).flatMap((pid) => socketsOf(pid!));
    const hosts = sockets.flatMap(({ local, remote, listening }) =>
      listening ? [local] : [local, remote],
    );

    expect(sockets.filter(({ listening }) => listening)).toHaveLength(3 * 3 + 2 * 3 + 2 * 4);
    expect([...new Set(hosts)]).toEqual(['0100007F']);
  });

  test('a chaincode server turns away a caller with no certificate', async () => {
    const ca = fs.readFileSync(adminMaterial(new NetworkFolder(network.dir), 'peers').tlsCa);
    const port = portOf(network.process('peer0-chaincode').addresses[0]!);
    const socket = connectTls({ host: '127.0.0.1', port, ca, ALPNProtocols: ['h2'] });

    await expect(once(socket, 'data')).rejects.toThrow(/certificate required/);
  });

  test("a peer's certificate can endorse, and a gateway's cannot", async () => {
    const folder = new NetworkFolder(network.dir);
    const args = await onPeer(0, (ledger) => registration(ledger, 'dee'));
    const endorsedBy = (mspDir: string) => submitEndorsedBy(network.dir, mspDir, args);

    const { VALID, ENDORSEMENT_POLICY_FAILURE } = StatusCode;
    expect(await endorsedBy(folder.identityDir('gateway'))).toBe(ENDORSEMENT_POLICY_FAILURE);
    expect(await endorsedBy(nodeMaterial(folder, 'peers', 'peer1').msp)).toBe(VALID);
  });

  test('up starts only what is not running', async () => {
    await network.kill('peer1-chaincode');
    await network.kill('orderer2');
    const before = pids();
    expect(network.status().state).toBe('degraded');

    await network.up({ dist });

    const restarted = { 'peer1-chaincode': expect.any(Number), orderer2: expect.any(Number) };
    expect(pids()).toEqual({ ...before, ...restarted });
  });

  test('a log that has grown past its bound is moved aside, and goes on', async () => {
    const { log } = network.process('orderer0');
    fs.appendFileSync(log, Buffer.alloc(10 * MIB, 'x'));

    await until(() => fs.statSync(log).size < MIB);

    expect(fs.statSync(`${log}.1`).size).toBeGreaterThan(10 * MIB);
    await network.kill('orderer1');
    await until(() => fs.statSync(log).size > 0);
    expect(fs.statSync(log).size).toBeLessThan(MIB);
    await network.up({ dist });
  });

  test('a different size is refused, and the network runs on', async () => {
    await expect(network.up({ dist, peers: 3 })).rejects.toThrow(/made with peers 2/);
    expect(network.status().state).toBe('running');
  });

  test('down keeps the data, and up resumes it though old ports are taken', async () => {
    const firstToken = token();
    expect(await network.down()).toHaveLength(8);
    expect(network.status().state).toBe('stopped');
    await Promise.all(['orderer0', 'peer0', 'peer1-chaincode'].map(squat));

    const progress = await network.up({ dist });

    expect(progress).toContain('Moving orderers to their new addresses');
    expect(progress).not.toContain('Upgraded the chaincode');
    expect(token()).toBe(firstToken);
    expect(await onPeer(0, (ledger) => hasAccount(ledger, 'ada'))).toBe(true);

    // Without orderer1 there is a majority only if the moved orderer takes part.
    await network.kill('orderer1');
    await onPeer(1, (ledger) => register(ledger, 'bea'));
    expect(await onPeer(0, (ledger) => hasAccount(ledger, 'bea'))).toBe(true);
  });

  test('changed chaincode is deployed as an upgrade, on the same data', async () => {
    const change = `
      exports.ClientsContract.prototype.Keys = async () => 'the new code';`;
    fs.appendFileSync(join(dist, 'chaincode/clients/contract.js'), change);
    const { peer0 } = pids();

    expect(await network.up({ dist })).toContain('Upgraded the chaincode');

    expect(pids().peer0).toBe(peer0);
    const definition = await stockPeer(
      ...['lifecycle', 'chaincode', 'querycommitted', '-C', 'news.trades', '-n', 'hps_trades'],
    );
    expect(definition).toContain('Sequence: 2');
    for (const peer of [0, 1]) {
      await onPeer(peer, async (ledger) => {
        expect(await ledger.evaluate('clients', 'Keys', ['{}'])).toBe('the new code');
        expect(await hasAccount(ledger, 'ada')).toBe(true);
      });
    }
  });

  test('with two endorsements required, one is not enough', async () => {
    await network.up({ dist, endorsements: 2 });
    const args = await onPeer(0, (ledger) => registration(ledger, 'cy'));

    const endorsedByOne = stockPeer(
      ...['chaincode', 'invoke', '-C', 'news.clients', '-n', 'hps_clients', '--waitForEvent'],
      ...['-c', JSON.stringify({ Args: ['Apply', ...args] })],
    );

    await expect(endorsedByOne).rejects.toThrow('ENDORSEMENT_POLICY_FAILURE');
    await onPeer(0, async (ledger) => {
      expect(await hasAccount(ledger, 'cy')).toBe(false);
      await ledger.submit('clients', 'Apply', args);
      expect(await hasAccount(ledger, 'cy')).toBe(true);
    });
  });

  test('when most orderers have lost their ports, up says which to free', async () => {
    await network.down();
    await Promise.all(['orderer1', 'orderer2'].map(squat));
    const port = portOf(network.process('orderer1').addresses[0]!);

    await expect(network.up({ dist })).rejects.toThrow(`${port} (orderer1)`);
    expect(network.status().state).toBe('stopped');
  });
});

/** A process's TCP sockets, with hosts as the kernel prints them. */
function socketsOf(pid: number) {
  const target = (fd: string) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return 'closed meanwhile';
    }
  };
  const open = new Set(fs.readdirSync(`/proc/${pid}/fd`).map(target));
  return ['tcp', 'tcp6']
    .map((table) => `/proc/${pid}/net/${table}`)
    .filter((file) => fs.existsSync(file))
    .flatMap((file) => fs.readFileSync(file, 'utf8').trim().split('\n').slice(1))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => open.has(`socket:[${fields[9]}]`))
    .map(([, local, remote, state]) => ({
      local: local!.split(':')[0],
      remote: remote!.split(':')[0],
      listening: state === '0A',
    }));
}
