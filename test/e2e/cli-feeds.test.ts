import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { useDesk } from '../support/cli-desk';
import { type Form, type Market, marketAt, success, type User } from '../support/http';
import { deadUrl } from '../support/mock-gateway';
import { drawPhoto } from '../support/photos';
import { spawnCli } from '../support/serve';
import { until } from '../support/wait';

const desk = useDesk();
let market: Market;
const running: ReturnType<typeof spawnCli>[] = [];

beforeAll(async () => {
  market = await marketAt(desk.serve().url, desk.serve().adminToken);
});
afterEach(async () => {
  for (const { child, ended } of running.splice(0)) {
    child.kill('SIGKILL');
    await ended;
  }
});

const linesOf = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const idsOf = (entries: { asset: { id: string } }[]) => entries.map(({ asset }) => asset.id);

/** Appends its input to a log, but fails for the caption "bad" until LOG.mended exists. */
const INGEST = `
  const fs = require('node:fs');
  const log = process.argv[1];
  const entry = JSON.parse(fs.readFileSync(0, 'utf8'));
  if (entry.asset?.caption === 'bad' && !fs.existsSync(log + '.mended')) process.exit(7);
  fs.appendFileSync(log, JSON.stringify({ ...entry, preview: process.env.HYPERPUBSUB_PREVIEW }) + '\\n');`;

const node = (...args: string[]) => [
  '--exec',
  process.execPath,
  ...['-e', ...args].map((one) => `--exec-arg=${one}`),
];

/** A customer whose subscription "desk" has all the work of a new photographer. */
async function scene() {
  const [pia, user]: User[] = await Promise.all([
    market.register('photographer'),
    market.customerWith(500),
  ]);
  await success(
    market.post(user, '/v1/subscriptions', { name: 'desk', photographer: pia.account }),
  );
  const cal = desk.person(user.account, { HYPERPUBSUB_TOKEN: user.token });
  const log = desk.path(`${user.account}.log`);
  const publish = (form: Form = {}) => market.publish(pia, form);
  return {
    pia,
    user,
    cal,
    publish,
    photo: async (seed: string, form: Form = {}) =>
      publish({ file: await drawPhoto(pia.account + seed), ...form }),
    kill: (id: string) => success(market.post(pia, `/v1/assets/${id}/kill`, { reason: 'Staged' })),
    unread: async () => idsOf((await market.read(user, '/v1/subscriptions/desk/feed')).items),
    ingest: node(INGEST, log),
    ingested: () => (existsSync(log) ? linesOf(readFileSync(log, 'utf8')) : []),
    mend: () => writeFileSync(`${log}.mended`, ''),
    start(args: string[]) {
      const command = spawnCli(args, cal.options());
      running.push(command);
      return {
        ...command,
        said: (text: string) => until(() => command.output.stderr.includes(text)),
      };
    },
  };
}

describe('subscriptions', () => {
  test('are made, counted, changed, acknowledged and deleted', async () => {
    const { cal, pia, publish } = await scene();
    await publish({ caption: 'goal before' });
    const subscribe = [
      'subscribe',
      'Cup Final',
      '--topic',
      'Sport',
      '--words',
      'goal',
      '--photographer',
      pia.account,
      '--filter',
      'editorial < 100',
    ];
    expect((await cal.run(subscribe)).stdout).toMatch(/^Subscribed as "cup final"/);
    expect((await cal.run(subscribe)).stdout).toMatch(/^Already subscribed/);
    await publish({ caption: 'goal' });
    await publish({ caption: 'goal', editorial: 500 });
    expect((await cal.run(['subscriptions'])).stdout).toMatch(
      /cup final +1 +\d+ +topic sport · words goal/,
    );

    const changed = await cal.json([
      'subscriptions',
      'change',
      'cup final',
      '--filter',
      '',
      '--topic',
      '',
    ]);
    expect(changed).toMatchObject({ topics: [], q: 'goal', filter: null });
    expect(await cal.lines(['subscriptions'])).toMatchObject([{ unread: 2 }, { unread: 3 }]);
    await cal.json(['subscriptions', 'ack', 'cup final', 'latest']);
    await cal.json(['subscriptions', 'delete', 'desk']);
    expect(await cal.lines(['subscriptions'])).toMatchObject([{ name: 'cup final', unread: 0 }]);
    expect(await cal.json(['subscribe', 'all', '--after', '0'])).toMatchObject({ cursor: 0 });
  });

  test('another device carries on from what was written, and --peek moves nothing', async () => {
    const { cal, publish, unread } = await scene();
    const ids = [(await publish()).id, (await publish()).id, (await publish()).id];
    expect(idsOf(await cal.lines(['feed', 'desk', '--peek']))).toEqual(ids);
    expect(idsOf(await cal.lines(['feed', 'desk', '--limit', '1']))).toEqual(ids.slice(0, 1));
    expect(idsOf(await cal.lines(['feed', 'desk'], { home: desk.path('laptop') }))).toEqual(
      ids.slice(1),
    );
    expect(await unread()).toEqual([]);
  });

  test('nothing is acknowledged into a closed pipe', async () => {
    const { publish, unread, start } = await scene();
    const { id } = await publish();
    const reader = start(['feed', 'desk', '--follow']);
    reader.child.stdout.destroy();
    expect((await reader.ended).status).toBe(0);
    expect(await unread()).toEqual([id]);
  });

  test('a key that may only read is told of --peek', async () => {
    const { cal, user, publish } = await scene();
    await publish();
    const { token } = await success(
      market.post(user, '/v1/keys', { label: 'wall', scopes: ['read'] }),
    );
    const result = await cal.run(['feed', 'desk'], { env: { HYPERPUBSUB_TOKEN: token } });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('--peek') });
  });
});

describe('feed', () => {
  test('filters, and gives ninjs', async () => {
    const { cal, pia, publish, kill } = await scene();
    await publish({ caption: 'rain' });
    const { id } = await publish({ caption: 'goal' });
    await kill(id);
    const filter = `photographer = "${pia.account}" AND (goal OR final)`;
    const items = linesOf(
      (await cal.run(['feed', '--filter', filter, '--format', 'ninjs'])).stdout,
    );
    const query = new URLSearchParams({ filter, format: 'ninjs' });
    expect(items).toEqual((await market.read(pia, `/v1/feed?${query}`)).items);
    expect(items.at(-1).pubStatus).toBe('canceled');
  });

  test("shows a filter's mistake with a caret", async () => {
    const nobody = desk.person('nobody');
    const shown = await nobody.run(['subscribe', 'x', '--filter', 'goal ) final']);
    expect(shown).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('\n  goal ) final\n       ^\n'),
    });
    const { status, stderr } = await nobody.run(['feed', '--filter', 'goal ) final', '--json']);
    expect([status, JSON.parse(stderr)]).toMatchObject([
      2,
      { code: 'invalid_filter', position: 6 },
    ]);
  });

  test.each([
    'feed desk --topic sport',
    'feed desk --after 3',
    'feed --format xml',
    'feed --exec-arg x',
    'feed desk --follow --exec ./absent',
    'subscriptions change desk',
    'subscriptions ack desk soon',
  ])('%s is wrong usage', async (command) => {
    expect((await desk.person('nobody').run(command.split(' '))).status).toBe(2);
  });
});

describe('--follow', () => {
  test.each(['SIGINT', 'SIGTERM'] as const)(
    'prints text as text, and stops cleanly on %s',
    async (signal) => {
      const { publish, unread, start } = await scene();
      const reader = start([
        'feed',
        'desk',
        '--follow',
        '--gateway',
        `${await deadUrl()},${market.url}`,
      ]);
      await reader.said('Following');
      await publish({ caption: 'one' });
      await publish({ caption: 'two \u202e last' });
      await reader.printed(/last/);
      reader.child.kill(signal);

      const { status, stdout } = await reader.ended;
      expect(status).toBe(0);
      expect(stdout).not.toContain('\u202e');
      expect(await unread()).toEqual([]);
    },
  );

  test('goes on under changed criteria, and ends when the subscription is deleted', async () => {
    const { cal, publish, start } = await scene();
    const reader = start(['feed', 'desk', '--follow']);
    await reader.said('Following');
    await cal.json(['subscriptions', 'change', 'desk', '--words', 'goal']);
    await publish({ caption: 'rain' });
    await publish({ caption: 'goal' });
    await reader.printed(/goal/);
    await cal.json(['subscriptions', 'delete', 'desk']);

    const { status, stdout, stderr } = await reader.ended;
    expect([status, stdout.includes('rain')]).toEqual([1, false]);
    expect(stderr).toContain('There is no subscription');
  });

  test('tells of an outage, and can be stopped during it', async () => {
    const { start } = await scene();
    const reader = start(['feed', '--follow', '--gateway', await deadUrl()]);
    await reader.said('Trying again');
    reader.child.kill('SIGTERM');
    expect((await reader.ended).status).toBe(0);
  });

  test('notices come live, to a program too', async () => {
    const { user, publish, kill, start, ingest, ingested } = await scene();
    const asset = await publish();
    await success(market.order(user, asset));
    const shown = start(['notices', '--follow', '--after', 'latest']);
    const handed = start(['notices', '--follow', '--limit', '1', ...ingest]);
    await shown.said('Following');
    await kill(asset.id);

    await shown.printed(/KILLED \w+: DO NOT USE/);
    expect((await handed.ended).status).toBe(0);
    expect(ingested()).toMatchObject([{ type: 'killed', asset: { id: asset.id } }]);
  });
});

describe('--exec', () => {
  test('stops at the entry that fails, and the next run starts with it', async () => {
    const { cal, publish, unread, ingest, ingested, mend } = await scene();
    const captions = ['$(touch made); `touch made`', 'bad', 'good'];
    const ids: string[] = [];
    for (const caption of captions) ids.push((await publish({ caption })).id);

    const failed = await cal.run(['feed', 'desk', ...ingest]);
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('status 7') });
    expect(await unread()).toEqual(ids.slice(1));
    mend();
    expect((await cal.run(['feed', 'desk', ...ingest])).status).toBe(0);
    expect(ingested().map(({ asset }) => asset.caption)).toEqual(captions);
    expect(existsSync(desk.path('made'))).toBe(false);
  });

  test('with --follow, tries the same entry until it works', async () => {
    const { publish, unread, start, ingest, ingested, mend } = await scene();
    const ids = [(await publish({ caption: 'bad' })).id, (await publish()).id];
    const reader = start(['feed', 'desk', '--follow', '--limit', '2', ...ingest]);
    await reader.said('Trying it again');
    expect([ingested(), await unread()]).toEqual([[], ids]);
    mend();

    expect((await reader.ended).status).toBe(0);
    expect([idsOf(ingested()), await unread()]).toEqual([ids, []]);
  });

  test('a program that hangs fails, and one that ignores its input need not', async () => {
    const { cal, publish, unread } = await scene();
    const { id } = await publish({ caption: '東'.repeat(8000) });
    const hung = await cal.run([
      'feed',
      'desk',
      ...node('setInterval(() => {}, 1000)'),
      '--exec-timeout',
      '1',
    ]);
    expect(hung).toMatchObject({ status: 1, stderr: expect.stringContaining('too long') });
    expect(await unread()).toEqual([id]);
    expect((await cal.run(['feed', 'desk', '--exec', 'true'])).status).toBe(0);
    expect(await unread()).toEqual([]);
  });

  test('a run that a signal overtakes is finished and acknowledged', async () => {
    const { cal, publish, unread } = await scene();
    await publish();
    const { id } = await publish();
    const stopsItsParent = node('process.kill(process.ppid); setTimeout(() => {}, 500)');
    expect((await cal.run(['feed', 'desk', ...stopsItsParent])).status).toBe(130);
    expect(await unread()).toEqual([id]);
  });
});

describe('--previews', () => {
  test('saves by id, passes over what has none, and removes what is killed', async () => {
    const { cal, pia, photo, publish, kill, ingest, ingested } = await scene();
    const folder = desk.path(cal.name, 'previews');
    const kept = await photo('kept', { title: '../../escape' });
    const doomed = await photo('doomed');
    await success(
      market.call('PATCH', `/v1/assets/${doomed.id}`, {
        token: pia.token,
        json: { caption: 'New' },
      }),
    );
    await publish();
    await kill((await photo('already killed')).id);

    await cal.lines(['feed', 'desk', '--previews', folder, ...ingest]);
    const names = [`${kept.id}-v1.jpg`, `${doomed.id}-v1.jpg`, `${doomed.id}-v2.jpg`];
    expect(readdirSync(folder).sort()).toEqual(names.toSorted());
    const paths = ingested().map(({ preview }) => preview);
    expect(paths).toEqual([
      ...names.map((name) => `${folder}/${name}`),
      undefined,
      undefined,
      undefined,
    ]);
    expect(readFileSync(paths[0])).toEqual(
      (await market.get(pia, `/v1/assets/${kept.id}/preview`)).bytes,
    );

    await kill(doomed.id);
    await cal.lines(['feed', 'desk', '--previews', folder]);
    expect(readdirSync(folder)).toEqual([names[0]]);
  });

  test('an entry whose preview cannot be saved is not acknowledged', async () => {
    const { cal, photo, unread } = await scene();
    const { id } = await photo('blocked');
    const folder = desk.path(cal.name);
    mkdirSync(`${folder}/${id}-v1.jpg`, { recursive: true });

    expect(await cal.run(['feed', 'desk', '--previews', folder])).toMatchObject({
      status: 1,
      stdout: '',
    });
    expect([readdirSync(folder), await unread()]).toEqual([[`${id}-v1.jpg`], [id]]);
    rmSync(`${folder}/${id}-v1.jpg`, { recursive: true });
    expect(idsOf(await cal.lines(['feed', 'desk', '--previews', folder]))).toEqual([id]);
  });
});
