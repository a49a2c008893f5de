import { openFabricSource } from '../../operator/audit/fabric-source';
import { connectNetwork, type FabricSdk, MARKET_MSP_ID } from '../../network/fabric';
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

describeFabric('conformance on Fabric', () => {
  for (const [name, sdk, options] of SETUPS) {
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
          await network.remove();
        },
      };
    });
  }
});
