import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { Committer } from '../../gateway/commit/committer';
import type { FabricSdk } from '../../network/fabric';
import { GatewayLink } from '../../network/fabric/connector/gateway-link';
import { LIMITS } from '../../protocol/limits';
import { unwrap } from '../../protocol/refusals';
import { readRequest } from '../../protocol/request';
import { generateKey } from '../../protocol/signing';
import { codeOf, TestMarket, unique } from '../conformance/market';
import { startCouchDb } from '../support/couchdb';
import { describeFabric, NETWORK_TIMEOUT_MS, programsWith, startNetwork } from '../support/fabric';
import { LOOPBACK } from '../support/process';
import { describeWith } from '../support/programs';
import { freshLedgerOn } from './fresh-ledger';

jest.setTimeout(NETWORK_TIMEOUT_MS);

/** A registration reads four keys, so a full batch of them takes longer than a peer allows. */
const DISTANCE_MS = 8;

/** Passes bytes on to a port, each request `delayMs` late. */
async function startDelay(target: number) {
  const server = createServer((peer) => {
    async function* late(requests: AsyncIterable<Buffer>) {
      for await (const bytes of requests)
        yield link.delayMs ? await sleep(link.delayMs, bytes) : bytes;
    }
    pipeline(peer, late, connect(target, LOOPBACK), peer).catch(() => peer.destroy());
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  const link = { port, delayMs: 0, close: () => server.close() };
  return link;
}

const SETUPS: [whose: string, sdk: FabricSdk, witnesses: number, folder: string][] = [
  ["the operator's", 'fabric-gateway', 0, '*'],
  ["a witness's", 'fabric-network', 1, '*/witnesses/*'],
];

describeFabric('a peer that is too slow for a full batch', () => {
  describeWith('couchdb', 'because its CouchDB is far away', () => {
    const stops: (() => unknown)[] = [];
    afterEach(async () => {
      for (const stop of stops.splice(0).reverse()) await stop();
    });

    test.each(SETUPS)('%s, with %s, gets smaller ones', async (_, sdk, witnesses, folder) => {
      const dir = mkdtempSync(join(tmpdir(), 'hps-bin-'));
      stops.push(() => rmSync(dir, { recursive: true }));
      const couch = await startCouchDb();
      stops.push(couch.stop);
      const link = await startDelay(couch.port);
      stops.push(link.close);
      const script = `case "$1 $PWD" in node${folder}) ${couch.peerSettings(link.port)};; esac`;
      const env = { FABRIC_BIN: programsWith(join(dir, 'bin'), 'peer', script) };
      const network = await startNetwork({ witnesses, init: false, env });
      const market = new TestMarket(await freshLedgerOn(network, sdk, () => undefined));
      stops.push(() => market.fresh.close());
      await market.init();

      let logged = '';
      const log = pino({}, { write: (line) => (logged += line) });
      const timing = { deadlineMs: NETWORK_TIMEOUT_MS / 2, retryPauseMs: 100 };
      const committer = new Committer(market.ledger, log, timing);
      stops.push(() => committer.close());
      const registrations = Array.from({ length: LIMITS.batchItems }, () => {
        const signed = market.registration(
          { name: unique('desk'), key: generateKey() },
          'customer',
        );
        return unwrap(readRequest(signed, market.genesis.network));
      });

      const evaluate = jest.spyOn(GatewayLink.prototype, 'evaluate');
      stops.push(() => evaluate.mockRestore());
      link.delayMs = DISTANCE_MS;
      const outcomes = await Promise.all(registrations.map((each) => committer.request(each)));
      expect(new Set(outcomes.map(codeOf))).toEqual(new Set(['ok']));
      expect(logged).toMatch(/timeout|deadline/i);
      // Nobody waited for the same batch a second time, only to learn why it had failed.
      expect(evaluate).not.toHaveBeenCalled();
    });
  });
});
