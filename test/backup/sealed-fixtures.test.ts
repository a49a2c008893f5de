import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client, createToken } from '../../client';
import { useWorkshop } from './workshop';

// As in fixtures.test.ts: a version's folder is never changed, and its keys are throw-away.
const FIXTURES = resolve(__dirname, '../fixtures');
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

const { NEW_FIXTURE } = process.env;
if (NEW_FIXTURE) {
  test(`makes the sealed feeds of the fixture ${NEW_FIXTURE}`, async () => {
    const target = join(FIXTURES, NEW_FIXTURE, 'sealed');
    expect(existsSync(target)).toBe(false);
    const { url, stop } = await serve('gateway');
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
    await pia.pack('srv', path('srv.pack'));
    await pia.keys.export(path('pia.keys'), PASSPHRASE);
    await stop();
    const filter = (file: string) =>
      !/hyperpubsub-index|\.lock$|-wal$|-shm$|out$|\.txt$/.test(file);
    cpSync(path(), target, { recursive: true, filter });
  });
}

describe.each(readdirSync(FIXTURES))('the sealed feeds of version %s', (version) => {
  beforeEach(() => cpSync(join(FIXTURES, version, 'sealed'), path(), { recursive: true }));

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
});
