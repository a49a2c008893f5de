import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '../../client';
import { blobKey } from '../../store/names';
import { Profile } from '../../protocol/account';
import { type Market, marketAt } from '../support/http';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { drawPhoto } from '../support/photos';
import { runCli, type Serve, startServe } from '../support/serve';
import { bucketPlace, damage, folderPlace, type Place } from '../support/store-places';
import { holds } from '../support/stores';
import { until } from '../support/wait';

describeMinio('A gateway on S3, with a folder as its backup', () => {
  let dir: string;
  let minio: Minio;
  let bucket: Place;
  let disk: Place;
  let serve: Serve;
  let market: Market;

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'hps-stores-'));
    minio = await startMinio();
    [bucket, disk] = [bucketPlace(minio), folderPlace(dir)];
    serve = await startServe({
      args: [
        '--store',
        bucket.location.replace(/^.*@/, 'http://'),
        '--backup-store',
        disk.location,
      ],
      env: { AWS_ACCESS_KEY_ID: minio.accessKey, AWS_SECRET_ACCESS_KEY: minio.secretKey },
    });
    market = await marketAt(serve.url, serve.adminToken);
  });
  afterAll(async () => {
    await serve?.stop();
    await minio?.remove();
    rmSync(dir, { recursive: true });
  });

  const cli = (token: string, ...args: string[]) =>
    runCli(args, { cwd: dir, env: { HYPERPUBSUB_GATEWAY: serve.url, HYPERPUBSUB_TOKEN: token } });
  const check = (...flags: string[]) => cli(serve.adminToken, 'admin', 'store', 'check', ...flags);
  const health = () => market.call('GET', '/health');
  const untilHealth = (status: string | number) =>
    until(async () => (await health()).body.status === status);

  async function publish() {
    const photographer = await market.register('photographer');
    const file = randomBytes(400_000);
    const asset = await market.publish(photographer, { file, kind: 'file' });
    const download = () => market.get(photographer, `/v1/assets/${asset.id}/original`);
    return { photographer, file, asset, key: blobKey(asset.sha256), download };
  }

  test('a photo named in another script goes up and comes down', async () => {
    const { token } = await market.register('photographer');
    const [name, photo] = ['東京の夜 Ночь ليل.jpg', await drawPhoto('night')];
    writeFileSync(join(dir, name), photo);

    const published = await cli(
      token,
      'publish',
      name,
      '--topic',
      'sport',
      '--editorial',
      '5',
      '--json',
    );
    expect(published.status).toBe(0);
    const [asset] = (await market.read({ token }, '/v1/assets')).items;
    rmSync(join(dir, name));
    await disk.remove(blobKey(asset.sha256));

    expect((await cli(token, 'download', asset.id)).status).toBe(0);
    expect(readFileSync(join(dir, name)).equals(photo)).toBe(true);
    expect(await holds(bucket, asset.sha256)).toBe(true);
  });

  test('admin store check repairs a damaged backup, and then finds nothing', async () => {
    const { asset, key } = await publish();
    await damage(disk, key);

    const [first, second] = [await check(), await check('--json')];

    expect(first.status).toBe(0);
    expect(first.stdout).toContain(
      `Repaired: blob ${asset.sha256} was damaged in the backup store`,
    );
    expect(JSON.parse(second.stdout)).toEqual({
      ok: true,
      checked: {
        blobs: (await disk.keys('blobs/')).length,
        records: (await disk.keys('records/')).length,
        originals: (await market.read(market.admin, '/v1/assets')).items.length,
      },
      repaired: 0,
      unrepaired: 0,
      unchecked: [],
      findings: [],
    });
  });

  test('a preview that is damaged in both stores is made again', async () => {
    const photographer = await market.register('photographer');
    const asset = await market.publish(photographer, { file: await drawPhoto('day') });
    const previews = await disk.keys(`records/previews/${asset.sha256}/`);
    expect(previews).toHaveLength(2);
    for (const key of previews) await Promise.all([damage(disk, key), damage(bucket, key)]);

    const { status } = await market.get(photographer, `/v1/assets/${asset.id}/preview`);

    expect(status).toBe(200);
  });

  test('a download with a damaged first copy arrives whole', async () => {
    const { asset, file, key, download } = await publish();
    await damage(bucket, key);

    expect((await download()).bytes.equals(file)).toBe(true);

    await until(() => holds(bucket, asset.sha256));
  });

  test('an original that both stores lost fails the check, until it is uploaded again', async () => {
    const { photographer, asset, file, key } = await publish();
    await Promise.all([bucket.remove(key), disk.remove(key)]);

    const { status, stdout } = await check();
    expect(status).toBe(1);
    expect(stdout).toContain(`no store has the file of asset or sealed feed ${asset.id}`);

    await market.publish(photographer, { file, kind: 'file' });
    expect((await check()).status).toBe(0);
  });

  test('only an admin may check, and only from a real cursor', async () => {
    const customer = await market.register('customer');

    const refused = await market.post(customer, '/v1/store/check', {});
    const invalid = await market.post(market.admin, '/v1/store/check', { after: 'feed/x' });

    expect([refused.body.code, invalid.body.code]).toEqual(['role_forbidden', 'invalid_input']);
  });

  test('is degraded with one store down, unavailable with both, and then catches up', async () => {
    await minio.stop();
    await untilHealth('degraded');
    expect((await market.read(market.admin, '/v1/status')).stores).toEqual([
      { role: 'primary', status: 'down' },
      { role: 'backup', status: 'up' },
    ]);
    const { asset, file, download } = await publish();
    expect((await download()).bytes.equals(file)).toBe(true);
    expect(await check()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('The primary store was down'),
    });

    renameSync(disk.location, `${disk.location}.away`);
    expect(await download()).toMatchObject({ status: 503, body: { code: 'unavailable' } });
    await untilHealth(503);

    renameSync(`${disk.location}.away`, disk.location);
    await minio.start();
    await untilHealth('ok');
    await until(() => holds(bucket, asset.sha256));
    expect(serve.stdout() + serve.stderr()).not.toContain(minio.secretKey);
  });

  test('serve names a wrong secret as the cause, and does not print it', async () => {
    const store = bucket.location.replace('@', 'x@');

    const ended = await runCli([
      'serve',
      '--port',
      '0',
      '--data',
      join(dir, 'data'),
      '--store',
      store,
    ]);

    expect(ended.status).not.toBe(0);
    expect(ended.stderr).toContain('the secret key is wrong');
    expect(ended.stdout + ended.stderr).not.toContain(minio.secretKey);
  });
});

test('an erased profile is not served when only the store that missed the erasure is left', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'hps-stores-'));
  const [primary, backup] = [folderPlace(dir), folderPlace(dir)];
  const options = {
    dataDir: join(dir, 'data'),
    args: ['--store', primary.location, '--backup-store', backup.location],
  };
  let serve = await startServe(options);
  try {
    let market = await marketAt(serve.url, serve.adminToken);
    const { token, account } = await market.register('photographer');
    const client = new Client({ gateways: [serve.url], token });
    await client.setProfile(Profile.parse({ about: 'my old address' }));
    renameSync(primary.location, `${primary.location}.away`);
    await client.setProfile(null);
    await serve.stop();

    renameSync(`${primary.location}.away`, primary.location);
    renameSync(backup.location, `${backup.location}.away`);
    writeFileSync(backup.location, 'not a folder');
    serve = await startServe(options);
    market = await marketAt(serve.url, serve.adminToken);

    expect((await market.call('GET', '/health')).body.status).toBe('degraded');
    expect((await market.read({ token }, `/v1/accounts/${account}`)).profile).toBeNull();
  } finally {
    await serve.stop();
    rmSync(dir, { recursive: true });
  }
});
