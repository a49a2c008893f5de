import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newStretchKeys } from '../../confidential/sealed/wraps';
import { blobKey } from '../../store/names';
import { type BlobRef, SELECTOR_HEADER } from '../../protocol/sealed';
import { type Json, success, type User } from '../support/http';
import { openSealedFeed } from '../support/sealed-entries';
import { expectRefusal, type TestMarket, useGateway } from '../http/fixture';
import { openStore } from '../support/stores';

const fileOf = (market: TestMarket, { sha256 }: BlobRef) =>
  join(market.dataDir, 'store', blobKey(sha256));

describe('a market that has only sealed feeds', () => {
  const market = useGateway();

  async function checkStore() {
    const pages: Json[] = [];
    while (pages.at(-1)?.more !== false) {
      const asked = { after: pages.at(-1)?.cursor, limit: 2 };
      pages.push(await success(market.post(market.admin, '/v1/store/check', asked)));
    }
    const total = (kind: string) => pages.reduce((sum, { checked }) => sum + checked[kind], 0);
    const faults = pages.flatMap(({ items }) => items);
    return { blobs: total('blobs'), originals: total('originals'), faults };
  }

  test('has every entry of every feed checked, and a lost file is mended by uploading it', async () => {
    const pia = await market.register('photographer');
    await openSealedFeed(market, pia, 'srv', 'empty');
    const [long, short] = [await openSealedFeed(market, pia), await openSealedFeed(market, pia)];
    await long.append({ body: null });
    await long.append();
    const [last, only] = [await long.append(), await short.append()];
    const sound = { blobs: 7, originals: 4, faults: [] };
    expect(await checkStore()).toEqual(sound);

    rmSync(fileOf(market, last.input.body!));
    rmSync(fileOf(market, only.input.header));
    const lost = { kind: 'original', store: null, fault: 'missing', repaired: false };
    const { faults } = await checkStore();
    expect(faults).toHaveLength(2);
    expect(faults).toContainEqual({ ...lost, name: last.input.body!.sha256, asset: long.id });
    expect(faults).toContainEqual({ ...lost, name: only.input.header.sha256, asset: short.id });
    const answer = await market.get(pia, `${long.path}/entries/3/body`);
    expectRefusal(answer, 'not_found', /lost the body of entry 3/);

    await long.upload(last.body, only.header);
    expect(await checkStore()).toEqual(sound);
  });

  test('is not served from a store that has none of their files', async () => {
    await (await openSealedFeed(market, await market.register('photographer'))).append();
    const stray = join(market.dataDir, 'stray');
    await (await openStore(stray)).close();
    await expect(market.restart({ store: stray })).rejects.toThrow(`originals is in ${stray}.`);
    await market.restart();
  });
});

describe.each<[string, (file: string) => void]>([
  ['lost', (file) => rmSync(file)],
  ['altered', (file) => writeFileSync(file, Buffer.alloc(statSync(file).size))],
  ['too long', (file) => appendFileSync(file, 'x')],
])('a header that is %s', (_, spoil) => {
  const market = useGateway();
  let pia: User;
  beforeAll(async () => void (pia = await market.register('photographer')));

  test('is listed for every reader, and hides no later entry', async () => {
    const [feed, sport] = [await openSealedFeed(market, pia), newStretchKeys()];
    const spoilt = await feed.append();
    await feed.append();
    await feed.append({ stretches: [sport] });
    const call = { token: pia.token, headers: { [SELECTOR_HEADER]: sport.matchKey } };
    const listed = async () =>
      (await success(market.call('GET', `${feed.path}/entries`, call))).items;

    spoil(fileOf(market, spoilt.input.header));
    expect(await listed()).toMatchObject([{ sequence: 1 }, { sequence: 3 }]);
    await feed.upload(spoilt.header);
    expect(await listed()).toMatchObject([{ sequence: 3 }]);
  });

  test('before it is appended is asked for again', async () => {
    const feed = await openSealedFeed(market, pia);
    const { input, header } = feed.draft({ body: null });
    await feed.upload(header);
    spoil(fileOf(market, input.header));
    expectRefusal(await feed.submit(input), 'upload_required', /header to \/v1\/uploads again/);
    await feed.upload(header);
    expect((await feed.submit(input)).status).toBe(201);
  });
});
