import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connectNetwork, findPrograms } from '../../network/fabric';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import { register } from './accounts';

jest.setTimeout(NETWORK_TIMEOUT_MS);

function peerOffersBulk() {
  const version = execFileSync(findPrograms().peer, ['version'], { encoding: 'utf8' });
  return !/Version: v?(2\.|3\.0\.)/.test(version);
}

describeFabric('bulk state calls', () => {
  test.each([true, false])('with bulk %s, are made only if on and offered', async (bulk) => {
    const network = await startNetwork({ bulk });
    try {
      const ledger = await connectNetwork(network.dir, { deadlines: PATIENT });
      await register(ledger, 'agency').finally(() => ledger.close());

      const log = readFileSync(network.process('peer0-chaincode').log, 'utf8');

      const made = ['reads', 'writes'].filter((kind) => log.includes(`Using bulk ${kind}`));
      expect(made).toEqual(bulk && peerOffersBulk() ? ['reads', 'writes'] : []);
    } finally {
      await network.remove();
    }
  });
});
