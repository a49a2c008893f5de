import { connectNetwork } from '../../network/fabric';
import type { Ledger } from '../../network/ledger';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { until } from '../support/wait';
import { hasAccount, register } from './accounts';

jest.setTimeout(NETWORK_TIMEOUT_MS);

// Each fails in turn, which is sure to hit both the leader and the one that the peer reads from.
const ORDERERS = ['orderer0', 'orderer1', 'orderer2'];

describeFabric('a lone peer, when one orderer of three fails', () => {
  let network: TestNetwork;
  let ledger: Ledger;
  let accounts = 0;

  async function registerNew() {
    const name = `agency${++accounts}`;
    await register(ledger, name);
    return name;
  }

  beforeAll(async () => {
    network = await startNetwork({ peers: 1, orderers: 3 });
    ledger = await connectNetwork(network.dir, { peer: 0 });
  });
  afterAll(async () => {
    await ledger?.close();
    await network?.remove();
  });

  test.each(ORDERERS)('gets its blocks while %s is paused', async (orderer) => {
    await registerNew();
    network.signal(orderer, 'SIGSTOP');
    try {
      expect(await hasAccount(ledger, await registerNew())).toBe(true);
    } finally {
      network.signal(orderer, 'SIGCONT');
    }
  });

  test.each(ORDERERS)('loses no write that is under way when %s is killed', async (orderer) => {
    await network.up();
    const written: string[] = [];
    const write = async () => {
      for (let count = 0; count < 6; count++) written.push(await registerNew());
    };

    const killing = until(() => written.length > 3).then(() => network.kill(orderer));
    await Promise.all([killing, write(), write(), write()]);

    for (const name of written) expect(await hasAccount(ledger, name)).toBe(true);
  });
});
