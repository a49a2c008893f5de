import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conformanceSuite } from '../conformance/suite';
import { startCouchDb } from '../support/couchdb';
import { describeFabric, NETWORK_TIMEOUT_MS, programsWith, startNetwork } from '../support/fabric';
import { describeWith } from '../support/programs';
import { freshLedgerOn } from './fresh-ledger';

jest.setTimeout(NETWORK_TIMEOUT_MS);

/**
 * CouchDB takes a request for each key, so whether a full batch fits in a peer's usual five seconds
 * depends on the machine. This suite compares answers. slow-state.test.ts has batches that do not fit.
 */
const EXECUTE_MS = 60_000;

describeFabric('conformance with a witness', () => {
  describeWith('couchdb', 'on two kinds of database', () => {
    const dir = mkdtempSync(join(tmpdir(), 'hps-bin-'));
    let couch: Awaited<ReturnType<typeof startCouchDb>>;

    beforeAll(async () => {
      couch = await startCouchDb();
    });
    afterAll(async () => {
      await couch?.stop();
      rmSync(dir, { recursive: true });
    });

    conformanceSuite("the operator's peer on LevelDB, the witness's on CouchDB", async () => {
      const settings = `${couch.peerSettings()}; export CORE_CHAINCODE_EXECUTETIMEOUT=${EXECUTE_MS}ms`;
      const script = `case "$1 $PWD" in node*/witnesses/*) ${settings};; esac`;
      const env = { FABRIC_BIN: programsWith(join(dir, 'bin'), 'peer', script) };
      const network = await startNetwork({ witnesses: 1, init: false, env });
      return freshLedgerOn(network, 'fabric-gateway', () => undefined, { proposalMs: EXECUTE_MS });
    });

    test("the witness's state was in CouchDB", async () => {
      expect(await couch.databases()).toEqual(
        expect.arrayContaining(['trades_trades', 'photos_photos']),
      );
    });
  });
});
