import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { Client } from '../../client';
import type { Key } from '../../protocol/account';
import { byChannel } from '../../protocol/channels';
import { batchTimeoutOf } from '../../network/fabric/launcher/config-edits';
import { Launch } from '../../network/fabric/launcher/launch';
import { NetworkFolder } from '../../network/fabric/network-folder';
import { CHANNELS } from '../../protocol/channels';
import { useWorkshop } from '../backup/workshop';
import { exifTool } from '../support/exiftool';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { marketAt, success } from '../support/http';
import { bytes, IIM, iimSegment, withSegments } from '../support/photo-files';
import { drawPhoto, drawScene } from '../support/photos';
import { until } from '../support/wait';
import { describeRelease, RELEASE_DIST, releaseIn } from './release';

jest.setTimeout(2 * NETWORK_TIMEOUT_MS);

const VOUCHED = {
  format: STATE_FORMAT,
  channels: byChannel(() => ({ unreplayed: { vouched: true } })),
};

describeRelease('a market that version 0.1.0 made', () => {
  const { path, serve, run, json, expectRefused } = useWorkshop();
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });
  const release = () => releaseIn(path());

  /** Fills a market through the release's gateway, which is left running. */
  async function fill(where: string[], tokenFile: string) {
    const gateway = await release().serve(['--rate-limit', 'off', ...where]);
    cleanUps.push(gateway.stop);
    const { asset } = await release().program('before', gateway.url, tokenFile);
    const login = ['login', 'cal', '--password-stdin', '--gateway', gateway.url];
    await release().run(login, 'a long secret');
    return { ...gateway, asset };
  }

  async function keepReport(where: string[]): Promise<void> {
    const [report] = await release().run(['audit', ...where]);
    writeFileSync(path('before.json'), JSON.stringify(report));
  }

  async function expectServesRelease(url: string, tokenFile: string, asset: string) {
    expect(await release().program('after', url, tokenFile)).toEqual({
      savedReceipt: { genuine: true, stands: true },
      newReceipt: true,
      file: 'The story of fresh',
      payout: 'paid',
      balances: [400, 80],
      statement: ['mint', 'purchase', 'purchase', 'refund', 'purchase'],
      feed: ['published', 'published', 'killed', 'corrected', 'published'],
    });
    const asCal = (...args: string[]) => release().run([...args, '--gateway', url]);
    expect(await asCal('verify', 'receipt.json')).toMatchObject([{ genuine: true }]);
    expect(await asCal('licences')).toHaveLength(3);
    await asCal('buy', asset, '--licence', 'editorial', '--yes', '--output', 'again.txt');
    expect(readFileSync(path('again.txt'), 'utf8')).toBe('The story of goal');
    expect(await asCal('wallet')).toMatchObject([{ balance: 400 }]);
  }

  test('embedded, is upgraded by serve, passes audit and serves that version', async () => {
    const tokenFile = path('data/admin.token');
    const old = await fill([], tokenFile);
    await expectRefused(['serve', '--port', '0'], /is in use/);
    await old.stop();
    await keepReport([]);

    const gateway = await serve('data');
    await expectServesRelease(gateway.url, tokenFile, old.asset);
    await gateway.stop();
    expect(await json('audit', '--against', 'before.json', '--originals')).toMatchObject(VOUCHED);
    expect((await run('audit', '--against', 'before.json')).stdout).toContain('report vouches');
    await expect(release().serve([])).rejects.toThrow('Upgrade HyperPubSub');
  });

  test('says of its old keys and debts what that version did not', async () => {
    const old = await release().serve([]);
    cleanUps.push(old.stop);
    const tokens = await release().program('legacy', old.url, path('data/admin.token'));
    await old.stop();
    const { url } = await serve('data');
    const as = (name: string) => new Client({ gateways: [url], token: tokens[name] });

    const keys: Record<string, Key> = {};
    for await (const key of as('max').keys()) keys[key.label] = key;
    expect(keys).toMatchObject({
      first: { origin: 'registration', grantedBy: null },
      child: { origin: 'key', grantedBy: keys.first!.id },
      grandchild: { origin: 'key', grantedBy: keys.child!.id },
    });
    await as('max').revokeKey(keys.child!.id);
    await expect(as('grandchild').wallet()).rejects.toMatchObject({ code: 'key_revoked' });
    await expect(as('reset').wallet()).rejects.toMatchObject({ code: 'key_revoked' });

    expect(await as('own').wallet()).toMatchObject({ balance: 20, owed: 30 });
    const receipts = [];
    for await (const receipt of as('own').licences()) receipts.push(receipt);
    expect(receipts).toMatchObject([{ status: 'killed', refund: { paid: 20, owed: 30 } }]);
  });

  test('keeps what its subscriptions ask for, and comes to know captioned copies of its photos', async () => {
    const old = await release().serve([]);
    cleanUps.push(old.stop);
    const market = await marketAt(old.url, readFileSync(path('data/admin.token'), 'utf8').trim());
    const pia = await market.register('photographer');
    const file = withSegments(await drawPhoto('old'), iimSegment([IIM.city, 'Oslo']));
    const { id } = await market.publish(pia, { file, caption: 'Borg', takenAt: '2027-02-31' });
    for (const caption of ['Borg or Berg', 'Berg at -5']) await market.publish(pia, { caption });
    const queries = { either: 'Borg OR Berg', cold: 'Berg -5' };
    for (const [name, q] of Object.entries(queries)) {
      await success(market.post(pia, '/v1/subscriptions', { name, q, after: 0 }));
    }
    await old.stop();
    const client = new Client({ gateways: [(await serve('data')).url], token: pia.token });

    const captions = [];
    for (const name of Object.keys(queries)) {
      for await (const { asset } of client.subscriptions.read(name)) captions.push(asset.caption);
    }
    expect(captions).toEqual(['Borg or Berg', 'Berg at -5']);
    const asset = await client.asset(id);
    expect(asset).toMatchObject({ city: null, people: [], takenAt: '2027-02-31' });
    expect(await client.deliver(asset, path('copy.jpg'))).toMatchObject({ captioned: true });
    expect(await exifTool(path('copy.jpg'))).toMatchObject({ 'IPTC:City': 'Oslo' });
    await until(async () => (await client.verifyFile(path('copy.jpg'))).published);
  });

  test('queues its twins, and keeps its takedowns down', async () => {
    const old = await release().serve([]);
    cleanUps.push(old.stop);
    const adminToken = readFileSync(path('data/admin.token'), 'utf8').trim();
    const before = await marketAt(old.url, adminToken);
    const [pia, sam] = [
      await before.register('photographer'),
      await before.register('photographer'),
    ];
    const [scene, stolen] = [await drawScene('twin'), await drawScene('stolen')];
    const first = await before.publish(pia, { file: scene });
    const twin = await before.publish(sam, { file: bytes(scene, 'x') });
    const down = await before.publish(sam, { file: stolen });
    await success(before.post(before.admin, `/v1/assets/${down.id}/kill`, { reason: 'Stolen' }));
    await old.stop();

    const market = await marketAt((await serve('data')).url, adminToken);

    const reviews = async () => (await market.read(market.admin, '/v1/reviews')).items;
    await until(async () => (await reviews()).length > 0);
    expect(await reviews()).toMatchObject([
      { type: 'twin', asset: twin.id, resembles: { asset: first.id } },
    ]);
    expect((await market.read(pia, '/v1/assets')).items).toHaveLength(2);
    expect((await market.upload(pia, { file: stolen })).body.code).toBe('asset_killed');
    expect((await market.read(sam, `/v1/accounts/${sam.account}/assets`)).items).toHaveLength(2);
  });

  describeFabric('on Fabric', () => {
    let network: TestNetwork;
    beforeAll(async () => void (network = await startNetwork({ dist: RELEASE_DIST })));
    afterAll(() => network?.remove());

    test('is upgraded by network up, passes audit and serves that version', async () => {
      const where = ['--network', network.dir];
      const tokenFile = join(network.dir, 'admin.token');
      const old = await fill(where, tokenFile);
      await keepReport(where);
      await expectRefused(['serve', '--port', '0', '--data', 'new', ...where], /network up/);
      await expectRefused(['network', 'init', '--dir', network.dir], /must run this version/);
      expect(await json('audit', ...where)).toMatchObject({ format: 1 });

      expect(await network.up()).toContain(`Upgrading the market to format ${STATE_FORMAT}`);
      const folder = new NetworkFolder(network.dir);
      const configs = await new Launch(folder, folder.readPlan()).during((launch) =>
        Promise.all(CHANNELS.map((channel) => launch.config(channel))),
      );
      expect(configs.map(({ root }) => batchTimeoutOf(root))).toEqual(CHANNELS.map(() => '1ms'));
      // A gateway that somebody forgot to stop writes under the new rules, and cannot start again.
      await release().run(['subscribe', 'late', '--gateway', old.url]);
      await old.stop();
      await expect(release().serve(where)).rejects.toThrow('Upgrade HyperPubSub');

      const gateway = await serve('data', where, tokenFile);
      await expectServesRelease(gateway.url, tokenFile, old.asset);
      const report = await json('audit', ...where, '--against', 'before.json', '--originals');
      expect(report).toMatchObject(VOUCHED);
    });
  });
});
