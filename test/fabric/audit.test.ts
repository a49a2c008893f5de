import { audit } from '../../operator/audit';
import { openPeers, type PeerReader } from '../../operator/audit/fabric-peer';
import { openFabricSource } from '../../operator/audit/fabric-source';
import { connectNetwork, MARKET_MSP_ID, networkConnection } from '../../network/fabric';
import type { Ledger } from '../../network/ledger';
import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { whileBusy } from '../audit/busy';
import { type Chains, fabricForger, keysIn, readChains } from '../audit/fabric-forger';
import { type History, playHistory } from '../audit/history';
import { tamperingTests } from '../audit/tampering';
import { orderFor, TestMarket } from '../conformance/market';
import { sound } from '../support/audited';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { runCli } from '../support/serve';

jest.setTimeout(NETWORK_TIMEOUT_MS);

describeFabric('an audit on Fabric', () => {
  let network: TestNetwork;
  let history: History;
  let chains: Chains;
  let peers: PeerReader[] = [];
  const ledgers: Ledger[] = [];
  const source = (peer?: number) => openFabricSource({ network: network.dir, peer });

  beforeAll(async () => {
    network = await startNetwork({ init: false, peers: 2 });
    for (const as of ['gateway', 'operator'] as const) {
      ledgers.push(await connectNetwork(network.dir, { as, peer: 0, deadlines: PATIENT }));
    }
    const [ledger, operator] = ledgers;
    const names = DEFAULT_CHANNEL_NAMES;
    const market = new TestMarket({
      ledger,
      operator,
      mspId: MARKET_MSP_ID,
      names,
      async close() {},
    });
    await market.init();
    history = await playHistory(market);
    peers = openPeers(networkConnection(network.dir, 'gateway'));
    chains = await readChains(peers[0]);
  });
  afterAll(async () => {
    for (const peer of peers) peer.close();
    await Promise.all(ledgers.map((ledger) => ledger.close()));
    await network?.remove();
  });

  describe('with real blocks tampered with on their way', () => {
    tamperingTests(
      () => history,
      () => fabricForger(peers[0], chains, keysIn(network.dir)),
    );

    test.each([
      ['an orderer', (keys) => ({ ...keys, orderer: undefined }), /not signed by the orderers/],
      ['a gateway', (keys) => ({ ...keys, gateway: undefined }), /not signed by the member/],
      ['a peer', (keys) => ({ ...keys, peer: undefined }), /lacks the endorsements/],
      ["a peer, if a gateway's endorses", (keys) => ({ ...keys, peer: keys.gateway }), /lacks the/],
    ])('a change that no replay sees is found without the key of %s', async (_, held, problem) => {
      const forger = fabricForger(peers[0], chains, held(keysIn(network.dir)));
      forger.edit('trades', history.credit, (tx) => void (tx.result += ' '));
      forger.rehash('trades', 'chain');

      expect(await audit(await forger.source())).toMatchObject({
        finding: {
          check: 'endorsement',
          block: history.credit.block,
          problem: expect.stringMatching(problem),
        },
      });
    });
  });

  test('two members who ask two peers get the same report', async () => {
    const { profile, identity, clientTls } = networkConnection(network.dir, 'operator');
    const member = ['--identity', identity.mspDir, '--msp-id', identity.mspId];
    member.push('--fabric-tls-cert', clientTls!.certFile, '--fabric-tls-key', clientTls!.keyFile);
    const [first, second] = await Promise.all([
      runCli(['audit', '--json', '--network', network.dir, '--peer', '0']),
      runCli(['audit', '--json', '--connection-profile', profile, ...member, '--peer', '1']),
    ]);
    expect(first).toMatchObject({ status: 0, stderr: '' });
    expect(second).toEqual(first);
  });

  test('what is written after the cut is no alarm', async () => {
    const before = sound(await audit(await source()));
    const cut = await source();
    const { market, cal, pia, asset } = history;
    await market.act(cal, 'order.place', orderFor({ ...asset, version: 2 }, 'editorial'));
    await market.act(pia, 'payout.request', { amount: 30 });
    await market.shop(5);
    expect(sound(await audit(cut))).toEqual(before);
  });

  test('a market that never rests is sound on the peer that does not endorse', async () => {
    await whileBusy(history.market, async (round) => {
      while (round() < 6) sound(await audit(await source(1)));
    });
  });

  test('with a peer down it asks another, unless that one was named', async () => {
    await network.kill(peers[0].name);
    sound(await audit(await source()));
    await expect(source(0)).rejects.toThrow(/No peer 0 answers/);
  });
});
