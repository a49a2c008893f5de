import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import {
  describeFabric,
  NETWORK_TIMEOUT_MS,
  startNetwork,
  type TestNetwork,
} from '../support/fabric';
import { success } from '../support/http';
import { runCli, startServe } from '../support/serve';
import { useCast } from './cast';

describeFabric('the page of a market with a witness', () => {
  describeBrowser("a customer's receipt", () => {
    let network: TestNetwork;
    beforeAll(async () => {
      network = await startNetwork({ witnesses: 1 });
    }, NETWORK_TIMEOUT_MS);
    const site = useSite(async () => ({
      ...(await startServe({ args: ['--network', network.dir, '--rate-limit', 'off'] })),
      adminToken: network.adminToken(),
    }));
    const cast = useCast(site);
    afterAll(() => network?.remove());

    test('comes as a certificate that verifies, and only to those who may see the receipt', async () => {
      const asset = await cast.publish({ instructions: 'No crop\nLicence       exclusive' });
      const { id } = await success(site.market.order(cast.cal, asset));
      const page = await site.open(cast.cal, '/licences');

      await page.getByRole('button', { name: 'Receipt' }).click();
      const link = page.getByRole('link', { name: 'Signed certificate' });
      await link.waitFor();
      await expectSound(page, 'receipt-with-certificate');
      const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);

      const file = await download.path();
      expect(download.suggestedFilename()).toBe(`licence-${id}.txt`);
      expect(readFileSync(file, 'utf8').match(/^Licence .*/gm)).toEqual([
        'Licence       editorial',
      ]);
      const verify = () => runCli(['verify', file, '--roots', join(network.dir, 'roots.pem')]);
      expect(await verify()).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('The witness witness1'),
      });
      const stranger = await site.market.register('customer');
      expect((await site.market.get(stranger, `/v1/licences/${id}/certificate`)).status).toBe(404);
    });

    test('says so once the picture has been killed', async () => {
      const asset = await cast.publish();
      const { id } = await success(site.market.order(cast.cal, asset));
      await cast.kill(asset);

      const { bytes } = await site.market.get(cast.cal, `/v1/licences/${id}/certificate`);
      const roots = join(network.dir, 'roots.pem');
      const verdict = await runCli(['verify', '-', '--roots', roots], { stdin: bytes.toString() });

      expect(verdict).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/genuine, but .* KILLED/),
      });
    });
  });
});
