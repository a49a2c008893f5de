import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { openFabricSource } from '../../operator/audit/fabric-source';
import { connectNetwork, type FabricSdk, findPrograms, MARKET_MSP_ID } from '../../network/fabric';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import type { UpOptions } from '../support/fabric';
import { conformanceSuite } from '../conformance/suite';

jest.setTimeout(NETWORK_TIMEOUT_MS);

// Each connector meets both kinds of state call and both policies.
const SETUPS: [name: string, sdk: FabricSdk, options: UpOptions][] = [
  ['bulk calls', 'fabric-gateway', {}],
  ['plain calls, two endorsers', 'fabric-gateway', { bulk: false, peers: 2, endorsements: 2 }],
  ['plain calls', 'fabric-network', { bulk: false }],
  ['bulk calls, two endorsers', 'fabric-network', { peers: 2, endorsements: 2 }],
];

function peerOffersBulk() {
  const version = execFileSync(findPrograms().peer, ['version'], { encoding: 'utf8' });
  return !/Version: v?(2\.|3\.0\.)/.test(version);
}

describeFabric('conformance on Fabric', () => {
  for (const [name, sdk, options] of SETUPS) {
    let chaincodeLog = '';

    conformanceSuite(`${sdk}, ${name}`, async () => {
      const network = await startNetwork({ ...options, init: false });
      const choices = { sdk, peer: 0, deadlines: PATIENT };
      const [ledger, operator] = await Promise.all([
        connectNetwork(network.dir, choices),
        connectNetwork(network.dir, { ...choices, as: 'operator' }),
      ]).catch(async (error) => {
        await network.remove();
        throw error;
      });
      return {
        ledger,
        operator,
        mspId: MARKET_MSP_ID,
        names: network.status().names,
        auditSource: () => openFabricSource({ network: network.dir }),
        async close() {
          await Promise.all([ledger.close(), operator.close()]);
          chaincodeLog = readFileSync(network.process('peer0-chaincode').log, 'utf8');
          await network.remove();
        },
      };
    });

    test(`${sdk}, ${name}: bulk state calls were made only if on and offered`, () => {
      const made = ['reads', 'writes'].filter((kind) =>
        chaincodeLog.includes(`Using bulk ${kind}`),
      );
      expect(made).toEqual(options.bulk !== false && peerOffersBulk() ? ['reads', 'writes'] : []);
    });
  }
});
