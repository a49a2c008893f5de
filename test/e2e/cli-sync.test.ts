import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { useDesk } from '../support/cli-desk';
import { formOf, type Json, type Market, marketAt, success, type User } from '../support/http';
import { drawPhoto, drawScene } from '../support/photos';
import { spawnCli, startServe } from '../support/serve';
import { until } from '../support/wait';

jest.setTimeout(120_000);
const desk = useDesk();
let count = 0;

async function scene(market?: Market) {
  market ??= await marketAt(desk.serve().url, desk.serve().adminToken);
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(900)];
  const grant = (scopes: string[]) => success(market.post(cal, '/v1/keys', { label: 'a', scopes }));
  const [editor, reader] = [await grant(['buy']), await grant(['read', 'download'])];
  const env = { HYPERPUBSUB_TOKEN: reader.token, HYPERPUBSUB_GATEWAY: market.url };
  const cms = desk.person(`cms${++count}`, env);
  const folder = desk.path(`hot${count}`);
  const [log, broken, program] = ['log', 'broken', 'js'].map((ending) =>
    desk.path(`ingest${count}.${ending}`),
  );
  writeFileSync(
    program,
    `const fs = require('fs');
     if (fs.existsSync(${JSON.stringify(broken)})) process.exit(1);
     fs.appendFileSync(${JSON.stringify(log)}, fs.readFileSync(0));`,
  );
  const buy = async (asset: Json, licence = 'editorial') =>
    success(market.order(editor, asset, { licence }));
  return {
    market,
    pia,
    cal,
    cms,
    folder,
    buy,
    broken,
    exec: ['--exec', process.execPath, '--exec-arg', program],
    ingested: (): Json[] =>
      existsSync(log)
        ? readFileSync(log, 'utf8')
            .split('\n')
            .slice(0, -1)
            .map((line) => JSON.parse(line))
        : [],
    sync: () => cms.lines(['sync', folder]),
    files: () => readdirSync(folder).sort(),
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    async bought(form = {}) {
      const file = await drawPhoto(`sync ${++count}`);
      const asset = await market.publish(pia, {
        file,
        name: 'DSC_0001.jpg',
        caption: 'Berg scores',
        commercial: 60,
        ...form,
      });
      await buy(asset);
      return { ...asset, stem: `DSC_0001-${asset.id}` };
    },
    correct: ({ id }: Json, json: object, by: User = pia) =>
      success(market.call('PATCH', `/v1/assets/${id}`, { token: by.token, json })),
    kill: ({ id }: Json) =>
      success(market.post(pia, `/v1/assets/${id}/kill`, { reason: 'Staged' })),
  };
}

const filesOf = (stem: string) =>
  ['.jpg', '.licence.json', '.ninjs.json'].map((ending) => stem + ending);
const typesOf = (changes: Json[]) => changes.map(({ type }) => type);

test('the folder follows purchases, corrections and kills, and two DSC_0001 do not collide', async () => {
  const { cms, folder, bought, buy, correct, kill, sync, files, read } = await scene();
  const [one, two] = [await bought(), await bought()];
  expect(await sync()).toMatchObject(
    [one, two].map(({ stem }) => ({ type: 'delivered', path: join(folder, `${stem}.jpg`) })),
  );
  expect(files()).toEqual([...filesOf(one.stem), ...filesOf(two.stem)].sort());
  expect(read(`${one.stem}.jpg`)).toContain('Berg scores');
  for (const ending of ['.jpg', '.licence.json']) {
    expect((await cms.run(['verify', join(folder, one.stem + ending)])).status).toBe(0);
  }

  const repriced = await correct(one, { prices: { editorial: 70 } });
  expect(await sync()).toEqual([]);
  await buy(repriced, 'commercial');
  expect(typesOf(await sync())).toEqual(['licensed']);
  expect(JSON.parse(read(`${one.stem}.licence.json`))).toHaveLength(2);

  await correct(one, { caption: 'Borg scores', fileName: 'renamed.jpg' });
  await kill(two);
  expect(typesOf(await sync())).toEqual(['killed', 'corrected']);
  expect(files()).toEqual(
    [...filesOf(one.stem), `${two.stem}.KILLED.txt`, `${two.stem}.ninjs.json`].sort(),
  );
  for (const ending of ['.jpg', '.ninjs.json'])
    expect(read(one.stem + ending)).toContain('Borg scores');
  expect(read(`${two.stem}.KILLED.txt`)).toMatch(/DO NOT USE[^]*Staged/);
  expect(JSON.parse(read(`${two.stem}.ninjs.json`)).pubStatus).toBe('canceled');
  expect(await sync()).toEqual([]);
});

test("what the CMS took does not come again, its text and kill do, and others' files stay", async () => {
  const { folder, bought, correct, kill, sync, files, read } = await scene();
  const [taken, edited] = [await bought(), await bought()];
  mkdirSync(folder);
  writeFileSync(join(folder, `${edited.stem}.ninjs.json`), 'theirs');
  await sync();
  for (const name of filesOf(taken.stem)) rmSync(join(folder, name));
  writeFileSync(join(folder, `${edited.stem}.jpg`), 'cropped');
  expect(await sync()).toEqual([]);

  for (const asset of [taken, edited]) await correct(asset, { caption: 'Borg scores' });
  expect(await sync()).toMatchObject(Array(2).fill({ type: 'corrected', path: null }));
  expect(files().filter((name) => name.startsWith(taken.stem))).toEqual([
    `${taken.stem}.ninjs.json`,
  ]);
  expect(read(`${edited.stem}-2.ninjs.json`)).toContain('Borg scores');

  for (const asset of [taken, edited]) await kill(asset);
  expect(typesOf(await sync())).toEqual(['killed', 'killed']);
  expect(read(`${taken.stem}.KILLED.txt`)).toContain('Staged');
  expect(read(`${edited.stem}.KILLED.txt`)).toContain('was not removed');
  expect([read(`${edited.stem}.jpg`), read(`${edited.stem}.ninjs.json`)]).toEqual([
    'cropped',
    'theirs',
  ]);
});

test('a swapped picture does not replace what was bought, and a plain file gets a sidecar', async () => {
  const { market, pia, bought, sync, read, files } = await scene();
  const swapped = await bought({ file: await drawScene('bought') });
  const sheet = await bought({ file: Buffer.from('line-up'), kind: 'file', name: '-team.txt' });
  await sync();
  const before = read(`${swapped.stem}.jpg`);
  const body = formOf({ file: await drawScene('another'), name: 'DSC_0001.jpg' });
  await success(market.call('PATCH', `/v1/assets/${swapped.id}`, { token: pia.token, body }));
  expect(await sync()).toMatchObject([{ warning: expect.stringContaining('different picture') }]);
  expect(read(`${swapped.stem}.jpg`)).toBe(before);
  expect(files()).toEqual(
    expect.arrayContaining([`_team-${sheet.id}.txt`, `_team-${sheet.id}.xmp`]),
  );
});

test('a follower survives kill -9 and a failing program, and is alone in its folder', async () => {
  const { cms, folder, bought, kill, files, exec, ingested, broken } = await scene();
  const start = () => spawnCli(['sync', folder, '--follow', ...exec], cms.options());
  let follower = start();
  try {
    const first = await bought();
    await until(() => ingested().length === 1);
    expect((await cms.run(['sync', `${folder}/.`])).stderr).toContain('Another sync');
    writeFileSync(broken, '');
    const second = await bought();
    await until(() => follower.output.stderr.includes('exited with status 1'));
    await kill(first);
    await until(() => files().includes(`${first.stem}.KILLED.txt`));
    await follower.stop('SIGKILL');

    rmSync(broken);
    rmSync(join(folder, `${second.stem}.jpg`));
    const third = await bought();
    follower = start();
    await until(() => ingested().length >= 4);
    expect(ingested().map(({ type, asset }) => [type, asset.id])).toEqual([
      ['delivered', first.id],
      ['killed', first.id],
      ['delivered', second.id],
      ['delivered', third.id],
    ]);
    expect(files().filter((name) => name.endsWith('.jpg'))).toEqual([`${third.stem}.jpg`]);
  } finally {
    expect((await follower.stop()).status).toBe(0);
  }
  rmSync(folder, { recursive: true });
  expect((await cms.run(['sync', folder])).stderr).toContain('is gone');
});

test('a kill waits while the folder is away, or an empty one is in its place', async () => {
  const { cms, folder, bought, kill, files } = await scene();
  const asset = await bought();
  const follower = spawnCli(['sync', folder, '--follow'], cms.options());
  try {
    await until(() => follower.output.stdout.includes('delivered'));
    renameSync(folder, `${folder}.away`);
    await kill(asset);
    await until(() => follower.output.stderr.includes('is gone'));
    mkdirSync(folder);
    await until(() => follower.output.stderr.includes('is not the folder that was synced'));
    expect(files()).toEqual([]);
    renameSync(`${folder}.away`, folder);
    await until(() => follower.output.stdout.includes('KILLED'));
  } finally {
    await follower.stop();
  }
  expect(files()).toEqual([`${asset.stem}.KILLED.txt`, `${asset.stem}.ninjs.json`]);
});

test('after a week away an expiry is told, a new licence brings it back, and a new month a new limit', async () => {
  const dataDir = desk.path('later');
  let serve = await startServe({ dataDir });
  try {
    const { market, cal, cms, folder, bought, files } = await scene(
      await marketAt(serve.url, serve.adminToken),
    );
    const json = { terms: { editorial: { durationDays: 3 } } };
    await success(market.call('PATCH', '/v1/settings', { ...market.admin, json }));
    const asset = await bought();
    const junior = await success(
      market.post(cal, '/v1/keys', { label: 'junior', scopes: ['buy'], monthlyLimit: 60 }),
    );
    await success(market.order(junior, await bought(), { licence: 'commercial' }));
    await cms.lines(['sync', folder]);
    await serve.stop();

    writeFileSync(desk.path('shift'), String(32 * 86_400_000));
    const preload = JSON.stringify(join(__dirname, '../support/shifted-clock.js'));
    const env = { NODE_OPTIONS: `--require ${preload}`, CLOCK_SHIFT_FILE: desk.path('shift') };
    serve = await startServe({ dataDir, env });
    const sync = () => cms.lines(['sync', folder, '--gateway', serve.url]);
    expect(typesOf(await sync())).toEqual(['expired', 'licensed']);
    expect(files().filter((name) => name.startsWith(asset.stem))).toEqual([
      `${asset.stem}.EXPIRED.txt`,
    ]);
    const later = await marketAt(serve.url, serve.adminToken);
    await success(later.order(junior, asset));
    expect(typesOf(await sync())).toEqual(['delivered']);
    expect(files().filter((name) => name.startsWith(asset.stem))).toEqual(filesOf(asset.stem));
  } finally {
    await serve.stop();
  }
});

test.each([[[]], [['--after', 'latest']]])(
  'notices %j with a program keeps its place',
  async (flags) => {
    const { cms, bought, correct, kill, exec, ingested } = await scene();
    const [one, two] = [await bought(), await bought()];
    const start = () => spawnCli(['notices', '--follow', ...flags, ...exec], cms.options());
    let follower = start();
    try {
      await until(() => follower.output.stderr.includes('Following'));
      await correct(one, { caption: 'Borg' });
      await correct(two, { caption: 'Borg' });
      await until(() => ingested().length === 2);
      await follower.stop('SIGKILL');
      await kill(two);
      follower = start();
      await until(() => ingested().at(-1).type === 'killed');
    } finally {
      await follower.stop();
    }
    // Only the one in hand at the crash may come twice.
    expect(ingested().filter(({ asset }) => asset.id === one.id)).toHaveLength(1);
    expect(typesOf(await cms.lines(['notices']))).toEqual(['corrected', 'corrected', 'killed']);
  },
);
