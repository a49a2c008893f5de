import { connectNetwork, FABRIC_SDKS, networkConnection } from '../../network/fabric';
import { readLinkSettings } from '../../network/fabric/connector/connect';
import { FabricLedger } from '../../network/fabric/connector/fabric-ledger';
import * as fabricNetwork from '../../network/fabric/connector/fabric-network/link';
import * as fabricGateway from '../../network/fabric/connector/gateway-link';
import type { Ledger, LedgerEvent } from '../../network/ledger';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { until } from '../support/wait';
import { apply, hasAccount, register, registration } from './accounts';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const OPEN_LINKS = {
  'fabric-gateway': fabricGateway.openLinks,
  'fabric-network': fabricNetwork.openLinks,
};

describeFabric('a connector, when processes fail', () => {
  let network: TestNetwork;
  let accounts = 0;
  const newName = () => `agency${++accounts}`;

  beforeAll(async () => {
    network = await startNetwork({ peers: 2, orderers: 3 });
  });
  afterAll(() => network?.remove());

  describe.each(FABRIC_SDKS)('through %s', (sdk) => {
    let ledger: Ledger;
    let other: Ledger;
    let seen: LedgerEvent[];
    let following: Promise<void>;

    const collect = async (events: AsyncIterable<LedgerEvent>, into: LedgerEvent[]) => {
      for await (const event of events) into.push(event);
    };
    const sees = (name: string) => until(() => seen.some((e) => e.payload.includes(`"${name}"`)));

    /** What was streamed through the fault is what the other peer replays from the same block. */
    async function expectNoGap(expected: number) {
      const replayed: LedgerEvent[] = [];
      const stop = new AbortController();
      const from = { block: seen[0]!.block };
      const replay = collect(other.events('clients', from, stop.signal), replayed);
      await until(() => replayed.length >= expected && seen.length >= expected);
      stop.abort();
      await replay;
      expect(seen).toEqual(replayed);
      expect(seen).toHaveLength(expected);
    }

    beforeEach(async () => {
      if (network.status().state !== 'running') await network.up();
      ledger = await connectNetwork(network.dir, { sdk, peer: 'peer0' });
      other = await connectNetwork(network.dir, { sdk, peer: 'peer1', deadlines: PATIENT });
      seen = [];
      following = collect(ledger.events('clients', 'next', new AbortController().signal), seen);
      const name = newName();
      await register(ledger, name);
      await sees(name);
    });

    afterEach(async () => {
      await Promise.all([ledger.close(), other.close()]);
      await following;
    });

    test('writes, reads and events go on when the peer is killed among them', async () => {
      const names = Array.from({ length: 24 }, newName);
      const write = async (share: string[]) => {
        for (const name of share) {
          await register(ledger, name);
          expect(await hasAccount(ledger, name)).toBe(true);
        }
      };
      const writing = Promise.all([0, 8, 16].map((at) => write(names.slice(at, at + 8))));

      await until(() => seen.length > 3);
      await network.kill('peer0');
      await writing;

      await expectNoGap(1 + names.length);
    });

    test('a transaction is committed though its peer dies right after endorsing it', async () => {
      const name = newName();
      const args = await registration(ledger, name);
      const settings = readLinkSettings(networkConnection(network.dir, 'gateway'));
      const links = await OPEN_LINKS[sdk](settings);
      const endorse = links[0]!.endorse.bind(links[0]);
      links[0]!.endorse = (...call) => endorse(...call).finally(() => network.kill('peer0'));
      const { names } = network.status();
      const doomed = new FabricLedger({ links, preferred: 0, names, commitMs: PATIENT.commitMs });

      const commit = await doomed.submit('clients', 'Apply', args).finally(() => doomed.close());

      await expectNoGap(2);
      expect(seen[1]).toMatchObject({ transaction: commit.transaction, block: commit.block });
    });

    test('a paused peer holds up neither events, catching up nor writes', async () => {
      const [first, second] = [newName(), newName()];
      network.signal('peer0', 'SIGSTOP');
      try {
        await register(other, first);
        await sees(first);
        await ledger.catchUp('clients');
        expect(await hasAccount(ledger, first)).toBe(true);
        await register(ledger, second);
        await expectNoGap(3);
      } finally {
        network.signal('peer0', 'SIGCONT');
      }
    });

    test('a peer whose chaincode is down is passed over, not taken for a refusal', async () => {
      const name = newName();
      const patient = await connectNetwork(network.dir, { sdk, peer: 'peer0', deadlines: PATIENT });
      const args = await registration(patient, name);
      await network.kill('peer0-chaincode');
      try {
        await patient.submit('clients', 'Apply', args);
        expect(await hasAccount(patient, name)).toBe(true);
      } finally {
        await patient.close();
      }
    });

    test('with every peer down it is unavailable, and streams resume when they return', async () => {
      await Promise.all([network.kill('peer0'), network.kill('peer1')]);
      const unavailable = { failure: 'unavailable' };
      await expect(hasAccount(ledger, 'admin')).rejects.toMatchObject(unavailable);
      await expect(ledger.submit('clients', 'Apply', ['[]'])).rejects.toMatchObject(unavailable);
      await expect(ledger.catchUp('clients')).rejects.toMatchObject(unavailable);

      await network.up();
      await until(() => hasAccount(other, 'admin').catch(() => false));
      await register(other, newName());

      await expectNoGap(2);
    });

    test('it outlives one orderer, and without a majority the outcome is unknown', async () => {
      await network.kill('orderer0');
      await register(ledger, newName());
      await expectNoGap(2);

      const args = await registration(ledger, newName());
      await network.kill('orderer1');
      await expect(ledger.submit('clients', 'Apply', args)).rejects.toMatchObject({
        failure: 'unknown',
      });

      // Settled here, so that it cannot commit in the middle of another test.
      await network.up();
      await apply(other, args);
    });
  });
});
