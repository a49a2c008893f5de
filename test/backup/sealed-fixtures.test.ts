import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { Client, createToken } from '../../client';
import { success } from '../support/http';
import { all, publicationsIn } from '../support/sealed-people';
import { fixture, isSince, keep, NEW_FIXTURE, VERSIONS } from './fixture-folders';
import { scene } from './newsroom/part';
import { useWorkshop } from './workshop';

const PASSPHRASE = 'a long passphrase';
const MODES = ['rv', 'srv'] as const;

const { path, serve, json } = useWorkshop();

const sealedOf = (url: string, name: string, folder = name) =>
  new Client({ gateways: [url], token: readFileSync(path(`${name}.token`), 'utf8') }).sealed(
    path(folder),
  );

function publish(feed, caption: string) {
  writeFileSync(path('story.txt'), caption);
  return feed.publish(path('story.txt'), { kind: 'file', topics: ['sport'], caption });
}

async function read(sealed, mode: string, options = {}) {
  const texts = [];
  for await (const event of (await sealed.membership(`pia/${mode}`)).read(path('out'), options)) {
    if (event.type === 'publication') texts.push(readFileSync(event.path, 'utf8'));
  }
  return texts;
}

const tokenOf = (name: string) => ({ token: readFileSync(path(`${name}.token`), 'utf8') });

/** Three priced pictures that cal has read. He has bought one, and another has been killed. */
async function fillScoops(market, pia, cal) {
  const feed = await pia.open('scoops');
  await cal.join(feed.title, { filter: '' });
  await feed.members.grant('cal');
  const ids: Record<string, string> = {};
  for (const caption of ['bought', 'offered', 'staged']) {
    writeFileSync(path(`${caption}.jpg`), await scene(caption));
    const listing = { kind: 'photo', topics: ['sport'], caption, exclusive: 70 };
    ids[caption] = (await feed.publish(path(`${caption}.jpg`), listing)).asset.id;
  }
  const membership = await cal.membership(feed.title);
  expect(publicationsIn(await all(membership.read(path('out'))))).toHaveLength(3);
  const { scoops } = membership;
  await market.mint({ account: 'cal' }, 140);
  const { receipt } = await scoops.buy(ids.bought, await scoops.offers(ids.bought), 'exclusive');
  await scoops.save(ids.bought, path('out'));
  await success(market.post(tokenOf('pia'), `/v1/assets/${ids.staged}/kill`, { reason: 'Staged' }));
  writeFileSync(path('scoops.json'), JSON.stringify({ ids, receipt }));
}

if (NEW_FIXTURE) {
  test(`makes the sealed feeds of the fixture ${NEW_FIXTURE}`, async () => {
    const market = await serve('gateway');
    const { url, stop } = market;
    for (const [name, role] of [
      ['pia', 'photographer'],
      ['cal', 'customer'],
    ] as const) {
      const token = createToken(name);
      await new Client({ gateways: [url], token }).register({ role });
      writeFileSync(path(`${name}.token`), token);
    }
    const [pia, cal] = [await sealedOf(url, 'pia'), await sealedOf(url, 'cal')];
    for (const mode of MODES) {
      const feed = await pia.open(mode, { mode });
      await cal.join(feed.title, { filter: 'goal' });
      await feed.members.grant('cal');
      await publish(feed, 'first goal');
      expect(await read(cal, mode)).toEqual(['first goal']);
      await publish(feed, 'rain');
      await publish(feed, 'second goal');
    }
    await fillScoops(market, pia, cal);
    await pia.pack('srv', path('srv.pack'));
    await pia.keys.export(path('pia.keys'), PASSPHRASE);
    await stop();
    keep(path(), 'sealed', /out$|\.txt$/);
  });
}

describe.each(VERSIONS)('the sealed feeds of version %s', (version) => {
  beforeEach(() => cpSync(fixture(version, 'sealed'), path(), { recursive: true }));

  test.each(MODES)('go on in %s where publisher and member left them', async (mode) => {
    const { url } = await serve('gateway');
    await publish(await (await sealedOf(url, 'pia')).own(mode), 'third goal');
    expect(await read(await sealedOf(url, 'cal'), mode)).toEqual(['second goal', 'third goal']);
  });

  test('are sent again to a market that was restored to an earlier entry', async () => {
    await json('backup', 'copy', '--data', 'gateway');
    const lost = await serve('gateway');
    await publish(await (await sealedOf(lost.url, 'pia')).own('srv'), 'third goal');
    expect(await read(await sealedOf(lost.url, 'cal'), 'srv', { limit: 1 })).toHaveLength(1);
    await lost.stop();

    await json('restore', 'copy', '--data', 'new');
    const { url } = await serve('new');
    await publish(await (await sealedOf(url, 'pia')).own('srv'), 'fourth goal');
    expect(await read(await sealedOf(url, 'cal'), 'srv')).toEqual(['third goal', 'fourth goal']);
  });

  test('are read from a pack, and written with exported keys', async () => {
    const { url } = await serve('gateway');
    const [cal, laptop] = [await sealedOf(url, 'cal'), await sealedOf(url, 'pia', 'laptop')];
    expect(await read(cal, 'srv', { source: path('srv.pack'), restart: true })).toEqual([
      'first goal',
      'second goal',
    ]);
    await laptop.keys.import(path('pia.keys'), PASSPHRASE);
    await publish(await laptop.own('srv'), 'third goal');
    expect(await read(cal, 'srv')).toEqual(['third goal']);
  });

  if (!isSince('0.2.0', version)) return;

  test('keep their scoops: to buy, to fetch, to prove, and to hear of a kill', async () => {
    const { ids, receipt } = JSON.parse(readFileSync(path('scoops.json'), 'utf8'));
    const market = await serve('gateway');
    expect((await market.read(tokenOf('cal'), '/v1/licences')).items).toMatchObject([receipt]);
    const membership = await (await sealedOf(market.url, 'cal')).membership('pia/scoops');
    const { scoops } = membership;
    expect(await all(membership.read(path('out')))).toMatchObject([
      { type: 'killed', asset: ids.staged, reason: 'Staged' },
    ]);

    const thief = await market.register('photographer');
    const leakOf = async (name: string) =>
      (await market.publish(thief, { file: readFileSync(path(`${name}.jpg`)) })).id;
    const feed = await (await sealedOf(market.url, 'pia')).own('scoops');
    const proved = { priority: { publisher: 'pia', isSamePicture: true } };
    expect(await scoops.report(ids.bought, await leakOf('bought'), 'Ours')).toMatchObject(proved);
    expect(await feed.report(ids.offered, await leakOf('offered'), 'Mine')).toMatchObject(proved);

    await scoops.buy(ids.offered, await scoops.offers(ids.offered), 'exclusive');
    for (const name of ['bought', 'offered']) {
      const saved = await scoops.save(ids[name], path('out'));
      expect(readFileSync(saved.path)).toEqual(readFileSync(path(`${name}.jpg`)));
    }
  });
});
