import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findPrograms } from '../../network/fabric';
import { describeFabric, NETWORK_TIMEOUT_MS } from '../support/fabric';
import { Hosts, whyNoHosts } from '../support/hosts';
import { Machine } from '../support/machine';
import { drawPhoto } from '../support/photos';
import { type Env, startProcess } from '../support/process';
import { describeUnless } from '../support/programs';
import { type Serve, startServe } from '../support/serve';
import { until } from '../support/wait';
import { describeRelease, RELEASE_DIST } from '../upgrade/release';
import { refusal, results } from './operator';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const FABRIC_2_5 = join(homedir(), '.cache/hyperpubsub/fabric-2.5/bin');

/** A market that version 0.1.0 made on one computer spreads to three hosts. In order. */
function story(env: Env): void {
  const root = mkdtempSync(join(tmpdir(), 'hps-machines-'));
  const at = (name: string) => join(root, name);
  const hosts = new Hosts();
  const gateways: Serve[] = [];
  let founder: Machine, annex: Machine, union: Machine;

  /** Gives the function that runs a user's command there. */
  async function gatewayOn(machine: Machine) {
    const args = ['--network', machine.dir, '--peer', 'peer0', '--store', at('store')];
    const gateway = await startServe({ ...machine.options, args });
    gateways.push(gateway);
    const options = { ...machine.options, home: at('home'), cwd: root };
    return async (line: string) =>
      (await results([...line.split(' '), '--gateway', gateway.url], options))[0];
  }
  const stopGateways = () => Promise.all(gateways.splice(0).map((gateway) => gateway.stop()));

  let photos = 0;
  async function sell(user: Awaited<ReturnType<typeof gatewayOn>>) {
    const photo = `${++photos}.jpg`;
    writeFileSync(at(photo), await drawPhoto(photo));
    const { id } = await user(`publish ${photo} --topic sport --editorial 50 --profile pia`);
    await user(`buy ${id} --licence editorial --yes --output bought-${photo} --profile cal`);
  }

  beforeAll(async () => {
    await hosts.start();
    const machine = async (name: string) => new Machine(root, name, await hosts.add(), env);
    [founder, annex, union] = [
      await machine('founder'),
      await machine('annex'),
      await machine('union'),
    ];

    founder.cli = join(RELEASE_DIST, 'client-cli/main.js');
    await founder.run('up', '--peers', '1', '--orderers', '2');
    const user = await gatewayOn(founder);
    await user('register pia --role photographer --no-password');
    await user('register cal --role customer --no-password');
    await user('admin mint cal 500 --reference first --token-file founder/admin.token');
    await sell(user);
    await stopGateways();
    const [report] = await results(['audit', '--network', founder.dir], founder.options);
    writeFileSync(at('before.json'), JSON.stringify(report));
    founder.cli = undefined;
  });
  afterAll(async () => {
    await stopGateways();
    await Promise.all([founder, annex, union].map((machine) => machine?.down()));
    await hosts.stop();
    rmSync(root, { recursive: true });
  });

  test('nobody joins while it listens on loopback, and --host moves it to that address alone', async () => {
    expect(await founder.refusal('admit', ...(await union.ask('witness')))).toMatch(/up --host/);
    expect(await founder.refusal('up', '--host', union.address)).toMatch(/cannot listen on/);

    const { processes } = await founder.run('up', '--host', founder.address);

    const [program, ...args] = [...founder.host!.prefix, 'ss', '-Hltn'];
    const listening = execFileSync(program, args, { encoding: 'utf8' }).trim().split('\n');
    const open = listening
      .map((line) => line.split(/\s+/)[3])
      .filter((each) => !each.startsWith('127.0.0.1:'));
    const nodes = processes.filter(({ kind }) => kind === 'peer' || kind === 'orderer');
    expect(open.sort()).toEqual(nodes.map(({ addresses }) => addresses[0]).sort());
    expect(open).toEqual(Array(3).fill(expect.stringContaining(founder.address)));
  });

  test("a witness and another of the operator's machines join while a gateway runs", async () => {
    const user = await gatewayOn(founder);
    await union.join(founder, 'witness');
    await sell(user);
    await annex.join(founder, 'operator');
    await sell(user);

    for (const file of [annex.request, annex.welcome])
      expect(readFileSync(file, 'utf8')).not.toMatch(/PRIVATE/);
    expect(await founder.refusal('up', '--host', '127.0.0.1')).toMatch(/cannot change/);
  });

  test("the new machine trades without the founder's peer and one of its orderers", async () => {
    await stopGateways();
    await Promise.all([founder.kill('peer0'), founder.kill('orderer0')]);

    const user = await gatewayOn(annex);
    await sell(user);

    const { id } = await user('licences --profile cal');
    await user(`receipt ${id} --certificate first.txt --profile cal`);
    await stopGateways();
  });

  test('the new machine is no admin of the market', async () => {
    expect(await refusal(['network', 'restored', '--dir', annex.dir], annex.options)).toMatch(
      /Only an admin identity/,
    );
  });

  test('in the foreground, what has died is restarted, and SIGTERM stops it all', async () => {
    const service = founder.spawn('up', '--foreground');
    try {
      await service.printed(/"state":"running"/);
      const { pid } = founder.process('peer0-chaincode');
      founder.signal('peer0-chaincode', 'SIGKILL');
      await until(() => ![null, pid].includes(founder.process('peer0-chaincode').pid));
      await sell(await gatewayOn(founder));
      await stopGateways();
    } finally {
      expect(await service.stop()).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('Restarting peer0-chaincode'),
      });
    }
    expect(founder.status().state).toBe('stopped');
    await founder.run('up');
  });

  test('a machine that is removed is turned away, and the market goes on', async () => {
    const query = 'peer chaincode query -C photos -n photos -c {"Args":["Feed","{}"]}'.split(' ');
    const [program, ...args] = [...annex.host!.prefix, ...query];
    const asAnnex = {
      PATH: `${env.FABRIC_BIN ?? dirname(findPrograms().peer)}:${process.env.PATH}`,
      FABRIC_CFG_PATH: join(annex.dir, 'client'),
      CORE_PEER_ADDRESS: founder.process('peer0').addresses[0],
    };
    const askFounder = () => startProcess(program, args, { env: asAnnex }).ended;
    expect(await askFounder()).toMatchObject({ status: 0 });

    await founder.run('remove', 'annex', '--yes');

    await sell(await gatewayOn(founder));
    expect(await askFounder()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/access denied/),
    });
    await annex.down();
    await sell(await gatewayOn(founder));
  });

  test("the witness audits the whole history, and the buyer proves the release's licence after the market is gone", async () => {
    await stopGateways();
    await founder.remove();

    const audit = ['audit', '--network', union.dir, '--against', at('before.json')];
    expect(await results(audit, union.options)).toMatchObject([
      { ok: true, counts: { receipts: photos } },
    ]);
    await union.down();
    const verify = ['verify', at('first.txt'), '--roots', join(union.dir, 'roots.pem')];
    expect(await results(verify, union.options)).toMatchObject([
      { stands: true, attestedBy: [{ name: 'MarketMSP' }, { name: 'union' }] },
    ]);
  });
}

describeFabric('a market on several machines', () => {
  describeUnless(whyNoHosts(), 'in network namespaces', () => {
    describeRelease('on the Fabric of the other suites', () => story({}));

    const obstacle = existsSync(FABRIC_2_5) ? undefined : `Put its programs in ${FABRIC_2_5}.`;
    describeUnless(obstacle, 'on Fabric 2.5', () => {
      describeRelease('from the release', () => story({ FABRIC_BIN: FABRIC_2_5 }));
    });
  });
});
