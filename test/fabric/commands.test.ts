import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MARKET_MSP_ID, networkDown, networkStatus } from '../../network/fabric';
import { nodeMaterial } from '../../network/fabric/launcher/certificates';
import { freePort } from '../../network/fabric/launcher/ports';
import { identify } from '../../network/fabric/launcher/process-identity';
import { NetworkFolder } from '../../network/fabric/network-folder';
import { CHANNELS } from '../../protocol/channels';
import { describeFabric, NETWORK_TIMEOUT_MS } from '../support/fabric';
import { runCli, spawnCli, startServe } from '../support/serve';
import { until } from '../support/wait';
import { refusal, results, sellPhoto } from './operator';
import { StockPeer } from './stock-peer';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const root = mkdtempSync(join(tmpdir(), "hps it's "));
const inRoot = (...parts: string[]) => join(root, ...parts);
const dir = inRoot('net');
const cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(async () => {
  if (existsSync(dir)) await networkDown(dir);
  rmSync(root, { recursive: true });
});

async function gateway(name: string, ...args: string[]) {
  const serve = await startServe({ dataDir: inRoot(name), args });
  cleanUps.push(serve.stop);
  return serve;
}

const serveRefusal = (name: string, ...args: string[]) =>
  refusal(['serve', '--port', '0', '--data', inRoot(name), ...args]);

describe('with no Fabric', () => {
  test('up says which programs are missing and where to get them', async () => {
    const reason = await refusal(['network', 'up', '--dir', dir], { env: { FABRIC_BIN: root } });
    expect(reason).toMatch(/peer, orderer.*https:\/\/github\.com\/hyperledger\/fabric\/releases/);
    expect(existsSync(dir)).toBe(false);
  });

  test('the other commands say that there is no network, and make none', async () => {
    for (const command of ['down', 'status', 'init']) {
      expect(await refusal(['network', command], { env: { HYPERPUBSUB_DIR: dir } })).toContain(
        `There is no network in ${dir}`,
      );
    }
    expect(await serveRefusal('a', '--network', dir)).toContain('There is no network');
    expect(existsSync(dir)).toBe(false);
  });
});

// The tests share one network, and each carries on where the one before left it.
describeFabric('the network commands', () => {
  const UP = ['network', 'up', '--dir', dir];
  const STATUS = ['network', 'status', '--dir', dir];
  const SHAPE = ['--peers', '1', '--orderers', '1', '--channels', 'photos=pics:piccc', '--no-init'];
  const folder = new NetworkFolder(dir);
  const home = inRoot('home');
  const raftLog = folder.nodePath(
    'orderer0',
    'data/wal/clients',
    `${'0'.repeat(16)}-${'0'.repeat(16)}.wal`,
  );
  let ready: string;
  let asset: string;

  test('Ctrl-C during up leaves nothing running', async () => {
    const up = spawnCli([...UP, ...SHAPE]);
    await until(() => existsSync(raftLog));
    const pids = networkStatus(dir).processes.map(({ pid }) => pid);
    up.child.kill('SIGINT');

    expect(await up.ended).toMatchObject({ status: 130, stdout: '' });
    expect(pids).toEqual(Array(4).fill(expect.any(Number)));
    expect(pids.filter((pid) => identify(pid))).toEqual([]);
  });

  test('up carries on from there, even if an orderer had only begun its log', async () => {
    const HEADER_BYTES = 56;
    truncateSync(raftLog, HEADER_BYTES);

    const { status, stdout, stderr } = await runCli([...UP, ...SHAPE]);
    ready = stdout;

    expect(stderr).toMatch(/Installing the chaincode.*Waiting for every peer/s);
    expect(stdout).toMatch(/^The network is ready .* 1 orderer and 1 peer/);
    expect(status).toBe(0);
    expect(await results(STATUS)).toMatchObject([
      { state: 'running', tokenFile: null, names: { photos: { channel: 'pics' } } },
    ]);
    expect(await serveRefusal('a', '--network', dir)).toContain('network init');
  });

  test('its next steps, pasted, open the market and start a gateway', async () => {
    const [, steps] = /paste this:\n(.*?)\n\n/s.exec(ready);
    const env = { PATH: process.env.PATH, HYPERPUBSUB_PORT: '0' };
    const shell = spawn('sh', ['-ec', steps], { env, detached: true, stdio: 'pipe' });
    let output = '';
    for (const stream of [shell.stdout, shell.stderr])
      stream.on('data', (text) => (output += text));
    const closed = new Promise((done) => shell.on('close', done));
    cleanUps.push(() => shell.exitCode === null && process.kill(-shell.pid) && closed);

    await until(() => /ready at \S+\n/.test(output) || shell.exitCode !== null);

    expect(output).toContain('HyperPubSub is ready at');
    expect(statSync(folder.tokenFile).mode & 0o777).toBe(0o600);
  });

  test('gateways on either connector share the market and its store', async () => {
    const [a, b] = await Promise.all([
      gateway('a', '--network', dir, '--peer', 'peer0'),
      gateway('b', '--network', dir, '--peer', '0', '--sdk', 'fabric-network'),
    ]);
    asset = await sellPhoto(home, folder.tokenFile, a.url, b.url);
    expect([await a.stop(), await b.stop()]).toEqual([0, 0]);
  });

  test('a data folder has one gateway at a time, and a killed one frees it', async () => {
    const first = await gateway('a', '--network', dir);
    expect(await serveRefusal('a', '--network', dir)).toContain(`${inRoot('a')} is in use`);
    await first.kill();

    expect(await serveRefusal('a')).toContain('belongs to a gateway on Fabric');
    const second = await gateway('a', '--network', dir);
    expect((await fetch(`${second.url}/health`)).status).toBe(200);
  });

  test('a peer or names that the network does not have are refused', async () => {
    const serve = (...args: string[]) => serveRefusal('a', '--network', dir, ...args);
    expect(await serve('--peer', '1')).toContain('the peers are: peer0');
    expect(await serve('--channels', 'photos=other')).toContain('has other names');
    expect(await refusal([...UP, '--channels', 'photos=other'])).toContain('photos=pics:piccc');
  });

  test('down keeps the data, and up resumes it', async () => {
    const [{ stopped }] = await results(['network', 'down', '--dir', dir]);
    expect(stopped).toEqual(['log-keeper', 'orderer0', 'peer0', 'peer0-chaincode']);
    expect(await runCli(STATUS)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('is stopped'),
    });
    expect(await serveRefusal('a', '--network', dir)).toContain('is not running');

    expect(await results([...UP, '--bulk', 'off'])).toMatchObject([{ bulk: false }]);
    const { url } = await gateway('new', '--network', dir);
    const asCal = (...args: string[]) => results([...args, '--gateway', url], { home });
    expect(await asCal('wallet')).toMatchObject([{ balance: 450 }]);
    await asCal('download', asset, '--output', inRoot('again.jpg'));
    expect(readFileSync(inRoot('again.jpg'))).toEqual(readFileSync(join(home, 'photo.jpg')));
  });

  describe("as someone else's network, with a second market under other chaincode names", () => {
    const channelOf = (role: string) => (role === 'photos' ? 'pics' : role);
    const names = CHANNELS.map((role) => `${role}=${channelOf(role)}:own-${role}`).join();
    const as = (role: 'gateway' | 'operator', channels = names) => [
      ...['--connection-profile', folder.profileFile, '--identity', folder.identityDir(role)],
      ...['--fabric-tls-cert', folder.clientTls(role).certFile],
      ...['--fabric-tls-key', folder.clientTls(role).keyFile],
      ...['--msp-id', MARKET_MSP_ID, '--channels', channels],
    ];
    const client = () => nodeMaterial(folder, 'peers', 'peer0');
    const server = () => nodeMaterial(folder, 'peers', 'peer0-chaincode');
    const chaincodeArgs = () => [
      ...['network', 'chaincode', '--packages', inRoot('packages')],
      ...['--operator-msp-id', MARKET_MSP_ID, '--tls-client-ca', client().tlsCa],
      ...['--tls-cert', server().tlsCert, '--tls-key', server().tlsKey],
    ];
    const STORE = ['--store', inRoot('own-store')];
    const peer = new StockPeer(dir);

    test('the peer program deploys the packages, and agrees on their ids', async () => {
      const taken = new Set<number>();
      const addresses = [];
      for (const role of CHANNELS) addresses.push(`${role}=127.0.0.1:${await freePort(taken)}`);
      const packages = await results([
        ...['network', 'package', '--packages', inRoot('packages'), '--address', addresses.join()],
        ...['--tls-ca', server().tlsCa],
        ...['--tls-client-cert', client().tlsCert, '--tls-client-key', client().tlsKey],
      ]);

      expect(packages.map(({ role }) => role)).toEqual(CHANNELS);
      peer.usePackagedAddresses();
      for (const { role, file, packageId } of packages) {
        await peer.deploy(file, packageId, channelOf(role), `own-${role}`);
        expect(await peer.run('lifecycle', 'chaincode', 'queryinstalled')).toContain(packageId);
      }
      expect(await refusal(['network', 'init', ...as('operator')], { cwd: root })).toMatch(
        /chaincode "own-clients".*could not launch chaincode/s,
      );
    });

    test('chaincode server, Init, a purchase, and the feed with no gateway', async () => {
      const chaincode = spawnCli([...chaincodeArgs(), '--json']);
      const stop = () => (chaincode.child.kill(), chaincode.ended);
      cleanUps.push(stop);
      await chaincode.printed(/\n/);

      const tokenFile = inRoot('admin.token');
      const init = () => results(['network', 'init', ...as('operator')], { cwd: root });
      expect(await refusal(['network', 'init', ...as('gateway')], { cwd: root })).toContain(
        'Only an admin identity',
      );
      const [opened] = await init();
      const token = readFileSync(tokenFile, 'utf8');
      expect(opened).toMatchObject({ isNew: true, submitters: [MARKET_MSP_ID] });
      expect(await init()).toEqual([{ ...opened, isNew: false }]);
      expect(readFileSync(tokenFile, 'utf8')).toBe(token);
      expect(statSync(tokenFile).mode & 0o777).toBe(0o600);

      const serve = await gateway('own', ...as('gateway'), ...STORE);
      const id = await sellPhoto(inRoot('own-home'), tokenFile, serve.url);
      await serve.stop();

      const call = JSON.stringify({ Args: ['Feed', JSON.stringify({ topics: ['sport'] })] });
      const feed = await peer.run(
        'chaincode',
        'query',
        '-C',
        'pics',
        '-n',
        'own-photos',
        '-c',
        call,
      );
      expect(JSON.parse(feed)).toMatchObject({ items: [{ asset: { id } }], more: false });

      const { status, stdout } = await stop();
      expect(status).toBe(0);
      expect(JSON.parse(stdout).endpoints.trades.address).toMatch(/^127\.0\.0\.1:/);
    });

    test.each([
      ['clients=nowhere', 'on the channel "nowhere"'],
      ['clients=clients:nothing', 'the chaincode "nothing"'],
      ['clients=admin:admin,admin=clients:clients', 'is the admin contract'],
      ['trades=deals', 'Use --channels photos=pics:piccc'],
    ])('--channels %s is refused', async (channels, reason) => {
      expect(await serveRefusal('own', ...as('gateway', channels), ...STORE)).toContain(reason);
    });

    test("a chaincode server refuses another's key, and packages of other rules", async () => {
      expect(await refusal([...chaincodeArgs(), '--tls-key', client().tlsKey])).toContain(
        'does not belong',
      );

      const file = inRoot('packages', 'packages.json');
      const manifest = JSON.parse(readFileSync(file, 'utf8'));
      writeFileSync(file, JSON.stringify({ ...manifest, codeHash: 'older' }));
      expect(await refusal(chaincodeArgs())).toContain('other rules');
    });
  });
});
