import { join } from 'node:path';
import { embeddedLedgerDir } from '../../gateway/data-folder';
import { type Market, marketAt } from '../support/http';
import { sealedSuite } from '../support/sealed-suite';
import { type Serve, startServe } from '../support/serve';

let serve: Serve;
let market: Market;

// In a process of its own, so that its log can be read.
beforeAll(async () => {
  serve = await startServe({ args: ['--rate-limit', 'off', '--log-level', 'debug'] });
  market = await marketAt(serve.url, serve.adminToken);
});
afterAll(() => serve?.stop());

describe('a sealed feed on the embedded ledger', () =>
  sealedSuite(
    () => market,
    () => ({
      ledger: [embeddedLedgerDir(serve.dataDir)],
      store: [join(serve.dataDir, 'store')],
      gateways: [serve.dataDir],
      logs: serve.stdout() + serve.stderr(),
    }),
  ));
