import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expectEveryEntryOnce } from '../support/cut-off-reader';
import { type Serve, startServe } from '../support/serve';

const dataDir = mkdtempSync(join(tmpdir(), 'hps-data-'));
let serve: Serve;

afterAll(async () => {
  await serve?.stop();
  rmSync(dataDir, { recursive: true, force: true });
});

test('a reader that is cut off again and again while publishing goes on, and whose gateway is killed, gets every entry once', async () => {
  const args = ['--rate-limit', 'off'];
  serve = await startServe({ dataDir, args });
  await expectEveryEntryOnce({
    gateways: [serve.url],
    adminToken: serve.adminToken,
    async killGateway() {
      await serve.kill();
      serve = await startServe({ dataDir, args: [...args, '--port', new URL(serve.url).port] });
    },
  });
}, 180_000);
