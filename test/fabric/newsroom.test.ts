import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchBrowser, logIn } from '../support/browser';
import { NETWORK_TIMEOUT_MS, startNetwork, type TestNetwork, whyNoFabric } from '../support/fabric';
import { type Market, marketAt, success } from '../support/http';
import { manySuite } from '../support/many-suite';
import { withSegments, xmpPacket, xmpSegment } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { describeUnless, whyMissing } from '../support/programs';
import { runCli, type Serve, spawnCli, startServe } from '../support/serve';
import { openSsh } from '../support/sftp-clients';
import { until } from '../support/wait';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const obstacle = whyNoFabric() ?? whyMissing('sftp') ?? whyMissing('chromium');

describeUnless(obstacle, 'from the camera to the newsroom, on Fabric', () => {
  let network: TestNetwork;
  let desk: string;
  const serves: Serve[] = [];
  let markets: Market[];

  beforeAll(async () => {
    desk = mkdtempSync(join(tmpdir(), 'hps-newsroom-'));
    network = await startNetwork();
    const args = ['--network', network.dir, '--sftp-port', '0', '--rate-limit', 'off'];
    for (let count = 0; count < 2; count++) serves.push(await startServe({ args }));
    markets = await Promise.all(serves.map(({ url }) => marketAt(url, network.adminToken())));
  });
  afterAll(async () => {
    await Promise.all(serves.map((serve) => serve.stop()));
    await network?.remove();
    rmSync(desk, { recursive: true, force: true });
  });

  test('SFTP in, bought on the page, synced, corrected together and killed, as a gateway dies', async () => {
    const [first, second] = markets;
    const [pia, cal] = [await first.register('photographer'), await first.customerWith(200)];
    const as = ({ token }: { token: string }) => ({
      home: join(desk, 'home'),
      env: { HYPERPUBSUB_TOKEN: token, HYPERPUBSUB_GATEWAY: `${first.url},${second.url}` },
    });
    const hot = join(desk, 'hot');
    const inHot = (name: string) =>
      existsSync(join(hot, name)) ? readFileSync(join(hot, name), 'utf8') : '';
    const sync = spawnCli(['sync', hot, '--follow'], as(cal));
    const browser = await launchBrowser();
    try {
      const camera = {
        label: 'Z9',
        topics: ['sport'],
        prices: { editorial: 40 },
        event: 'Cup final',
      };
      const login = await success(first.post(pia, '/v1/camera-logins', camera));
      const { sftp } = await second.read(pia, '/v1/camera-logins');
      expect(sftp.fingerprint).toBe(login.sftp.fingerprint);
      const headline = xmpSegment('', 'photoshop:Headline="Berg scores"');
      writeFileSync(join(desk, 'DSC_0001.jpg'), withSegments(await drawPhoto('one'), headline));
      expect((await openSsh('sftp', login, desk, 'put DSC_0001.jpg')).status).toBe(0);
      writeFileSync(join(desk, 'DSC_0001.jpg'), await drawPhoto('two'));
      writeFileSync(join(desk, 'DSC_0001.xmp'), xmpPacket('', 'photoshop:Headline="Berg waves"'));
      const more = await openSsh(
        'sftp',
        { ...login, sftp },
        desk,
        'put DSC_0001.xmp\nput DSC_0001.jpg',
      );
      expect(more.status).toBe(0);

      const editor = await success(
        second.post(cal, '/v1/keys', {
          label: 'editor',
          scopes: ['read', 'buy'],
          monthlyLimit: 80,
        }),
      );
      const context = await browser.newContext({ baseURL: second.url });
      await logIn(context, editor.token);
      const page = await context.newPage();
      const stems: string[] = [];
      for (const name of [/Berg scores/, /Berg waves/]) {
        await page.goto('/?event=Cup+final');
        await page.getByRole('link', { name }).click();
        await page.getByRole('button', { name: 'Buy editorial' }).click();
        await page.getByRole('button', { name: 'Buy for 40 coins' }).click();
        await page.getByText('The licence is yours').waitFor();
        stems.push(`DSC_0001-${page.url().slice(-20)}`);
      }
      await until(() => stems.every((stem) => inHot(`${stem}.jpg`).includes('Berg')));

      await serves[0].kill();
      const event = ['--in-event', 'Cup final', '--yes'];
      const corrected = await runCli(
        ['correct', ...event, '--replace', 'Berg', '--with', 'Borg'],
        as(pia),
      );
      expect(corrected).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('2 assets corrected'),
      });
      await until(() => stems.every((stem) => inHot(`${stem}.jpg`).includes('Borg')));

      expect((await runCli(['kill', ...event, '--reason', 'Staged'], as(pia))).status).toBe(0);
      await until(() => stems.every((stem) => inHot(`${stem}.KILLED.txt`).includes('Staged')));
      expect(readdirSync(hot).filter((name) => name.endsWith('.jpg'))).toEqual([]);
      expect(await second.balance(cal)).toBe(200);
    } finally {
      await browser.close();
      await sync.stop();
    }
    expect(await runCli(['audit', '--network', network.dir])).toMatchObject({ status: 0 });
  });

  manySuite(() => markets[1], 500);
});
