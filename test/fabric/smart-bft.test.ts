import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms, peerMajorVersion } from '../../network/fabric/launcher/programs';
import { describeFabric, NETWORK_TIMEOUT_MS, programsWith, startNetwork } from '../support/fabric';
import { type TestNetwork, whyNoFabric } from '../support/fabric';
import { describeUnless } from '../support/programs';
import { type Serve, startServe } from '../support/serve';
import { refusal, results, sellPhoto } from './operator';

jest.setTimeout(NETWORK_TIMEOUT_MS);

/** Turns the launcher's `configtx.yaml` into that of a network with SmartBFT orderers. */
const TO_BFT = `
  const fs = require('fs');
  const yaml = require(${JSON.stringify(require.resolve('yaml'))});
  const file = process.argv[2] + '/configtx.yaml';
  const config = yaml.parse(fs.readFileSync(file, 'utf8'));
  const { Market } = config.Profiles;
  const { EtcdRaft, ...rest } = Market.Orderer;
  if (!EtcdRaft) process.exit();
  const identityOf = (tls) => {
    const dir = tls.replace('tls/server.crt', 'msp/signcerts/');
    return dir + fs.readdirSync(dir)[0];
  };
  Market.Capabilities = { V3_0: true };
  Market.Orderer = {
    ...rest,
    OrdererType: 'BFT',
    ConsenterMapping: EtcdRaft.Consenters.map((each, index) => ({
      ...each, ID: index + 1, MSPID: 'OrdererMSP', Identity: identityOf(each.ServerTLSCert),
    })),
    SmartBFT: {
      RequestBatchMaxCount: 100, RequestBatchMaxInterval: '20ms', RequestForwardTimeout: '500ms',
      RequestComplainTimeout: '20s', RequestAutoRemoveTimeout: '3m', ViewChangeResendInterval: '5s',
      ViewChangeTimeout: '20s', LeaderHeartbeatTimeout: '1m', CollectTimeout: '1s',
      IncomingMessageBufferSize: 200, RequestPoolSize: 400, LeaderHeartbeatCount: 10,
    },
  };
  fs.writeFileSync(file, yaml.stringify(config));`;

const isOld = !whyNoFabric() && peerMajorVersion(findPrograms()) === 2;

describeFabric('SmartBFT orderers', () => {
  describeUnless(isOld ? 'They came with Fabric 3.' : undefined, 'four of them', () => {
    const home = mkdtempSync(join(tmpdir(), 'hps-bft-'));
    let network: TestNetwork;
    let gateway: Serve;

    beforeAll(async () => {
      writeFileSync(join(home, 'to-bft.js'), TO_BFT);
      const script = `'${process.execPath}' '${home}/to-bft.js' "$2"`;
      const env = { FABRIC_BIN: programsWith(join(home, 'bin'), 'configtxgen', script) };
      network = await startNetwork({ orderers: 4, env });
    });
    afterAll(async () => {
      await gateway?.stop();
      await network?.remove();
      rmSync(home, { recursive: true });
    });

    test("a market trades on them with one down, and the audit counts a quorum's signatures", async () => {
      await network.kill('orderer3');
      gateway = await startServe({ args: ['--network', network.dir] });

      await sellPhoto(home, join(network.dir, 'admin.token'), gateway.url);

      const [report] = await results(['audit', '--network', network.dir]);
      expect(report).toMatchObject({ ok: true, counts: { receipts: 1 } });
    });

    test('fabric-network, which would send to one of them, is refused', async () => {
      const serve = [
        'serve',
        '--port',
        '0',
        '--data',
        join(home, 'data'),
        '--network',
        network.dir,
      ];
      expect(await refusal([...serve, '--sdk', 'fabric-network'])).toMatch(
        /SmartBFT.*leave --sdk out/,
      );
    });
  });
});
