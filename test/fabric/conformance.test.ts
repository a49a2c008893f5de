import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { type FabricSdk, findPrograms } from '../../network/fabric';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import type { UpOptions } from '../support/fabric';
import { conformanceSuite } from '../conformance/suite';
import { freshLedgerOn } from './fresh-ledger';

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
      return freshLedgerOn(network, sdk, () => {
        chaincodeLog = readFileSync(network.process('peer0-chaincode').log, 'utf8');
      });
    });

    test(`${sdk}, ${name}: bulk state calls were made only if on and offered`, () => {
      const made = ['reads', 'writes'].filter((kind) =>
        chaincodeLog.includes(`Using bulk ${kind}`),
      );
      expect(made).toEqual(options.bulk !== false && peerOffersBulk() ? ['reads', 'writes'] : []);
    });
  }
});
