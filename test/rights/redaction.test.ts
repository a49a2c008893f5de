import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expectRefusal, filesIn, useGateway } from '../http/fixture';
import { formOf, success } from '../support/http';
import { markersIn, newMarker } from '../support/markers';
import { IIM, iimSegment, withSegments } from '../support/photo-files';
import { drawScene } from '../support/photos';
import { runCli } from '../support/serve';
import { until } from '../support/wait';

const root = mkdtempSync(join(tmpdir(), 'hps-redaction-'));
const backupStore = join(root, 'second');
const market = useGateway({ backupStore });
afterAll(() => rmSync(root, { recursive: true, force: true }));

test('a redaction reaches every route, the index and both stores, and the books stay sound', async () => {
  const secret = newMarker();
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(50)];
  const { admin } = market;
  const scene = await drawScene('redacted');
  const captioned = (more: string) =>
    withSegments(scene, iimSegment([IIM.caption, `${secret}${more}`]));
  const first = { file: captioned(''), name: `${secret}.jpg`, topics: 'sport', editorial: 50 };
  const asset = await success(market.upload(pia, first, 'publishing'));
  const path = `/v1/assets/${asset.id}`;
  await success(market.order(cal, asset));
  await market.publish(pia, { file: captioned(' again') });
  const retouched = withSegments(await drawScene('retouched'), iimSegment([IIM.caption, secret]));
  const body = formOf({ file: retouched, reason: secret });
  await success(market.call('PATCH', path, { token: pia.token, body }));
  const edit = await success(market.post(cal, '/v1/edits', { asset: asset.id, note: secret }));
  await success(market.post(cal, `${path}/report`, { reason: secret }));
  await success(market.post(cal, '/v1/subscriptions', { name: 'desk', after: 0 }));
  const kept = await market.publish(pia, { file: await drawScene('kept') });
  await until(async () => (await market.read(cal, `/v1/assets?q=${secret}`)).items.length === 1);
  const answers = () =>
    Promise.all(
      [
        ...[path, `${path}?version=1`, `${path}/versions`, `${path}/offers`, '/v1/feed'],
        ...['/v1/feed?format=ninjs', '/v1/subscriptions/desk/feed', '/v1/notices', '/v1/reviews'],
        ...['/v1/edits', `/v1/edits/${edit.id}`, `/v1/files/${asset.sha256}/origin`],
      ]
        .map((address) => market.get(cal, address))
        .concat(
          market.get(pia, `/v1/assets?photographer=${pia.account}&killed=include`),
          market.get(pia, '/v1/requests/photos/publishing'),
        ),
    );
  const leaks = async () =>
    (await answers()).map(({ status, bytes }) => [status, bytes.includes(secret)]);
  const onDisk = () => {
    const own = filesIn(market.dataDir).filter((name) => !name.includes('/ledger/'));
    return markersIn(
      [...own, ...filesIn(backupStore)].map((name) => readFileSync(name)),
      { secret },
    );
  };
  expect(await leaks()).toEqual(Array(14).fill([200, true]));
  expect(await onDisk()).toEqual(['secret']);

  await success(market.post(admin, `${path}/redact`, { reason: 'A court order' }));

  expect(await leaks()).toEqual(Array(14).fill([200, false]));
  expect(await onDisk()).toEqual([]);
  expect(filesIn(backupStore).filter((name) => name.includes(`previews/${asset.sha256}`))).toEqual(
    [],
  );
  expectRefusal(await market.get(pia, `${path}/original`), 'asset_killed', /court order/);
  expectRefusal(
    await market.upload(pia, { file: scene }),
    'asset_killed',
    /took this picture down/,
  );
  expect(await market.balance(cal)).toBe(50);
  expect((await market.get(pia, `/v1/assets/${kept.id}/original`)).status).toBe(200);
  for (let page = { cursor: undefined, more: true }; page.more;) {
    page = await success(market.post(admin, '/v1/store/check', { after: page.cursor }));
    expect(page).toMatchObject({ items: [] });
  }
  await market.restart({}, async () => {
    const place = ['--data', market.dataDir];
    const commands = [
      ['audit', ...place, '--originals'],
      ['backup', join(root, 'backup'), ...place],
    ];
    for (const command of commands) {
      expect(await runCli(command, { home: root })).toMatchObject({ status: 0 });
    }
  });
});

test('a file that another asset has as its cover stays', async () => {
  const pia = await market.register('photographer');
  const cover = await drawScene('shared cover');
  const [one, other] = [await market.publish(pia, { cover }), await market.publish(pia, { cover })];
  const redact = ({ id }: { id: string }) =>
    success(market.post(market.admin, `/v1/assets/${id}/redact`, { reason: 'Asked for' }));

  await redact(one);
  expect((await market.get(pia, `/v1/assets/${other.id}/preview`)).status).toBe(200);

  await redact(other);
  expect(
    filesIn(backupStore).filter((name) => /blobs|previews/.test(name) && name.includes(one.cover!)),
  ).toEqual([]);
});
