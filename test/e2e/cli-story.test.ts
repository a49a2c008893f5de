import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { useDesk } from '../support/cli-desk';
import { describeWithPhotos, samplePhoto } from '../support/photos';

const desk = useDesk();
const OFFER = ['--topic', 'sport', '--editorial', '50', '--exclusive', '900'];
const buying = (id: string, licence = 'editorial') => ['buy', id, '--licence', licence];

let pia: Awaited<ReturnType<typeof desk.account>>;
beforeAll(async () => {
  pia = await desk.account('photographer');
});
const publish = async (...flags: string[]) =>
  pia.json(['publish', await desk.picture(), ...OFFER, ...flags]);

async function story(photo: string) {
  const [seller, cal] = [await desk.account('photographer'), await desk.account('customer')];
  const { id } = await seller.json(['publish', photo, ...OFFER]);
  const entries = await cal.lines(['feed', '--topic', 'sport', '--photographer', seller.name]);
  expect(entries).toMatchObject([{ type: 'published', asset: { id } }]);

  mkdirSync(desk.path(cal.name));
  const inOwnFolder = { cwd: desk.path(cal.name) };
  expect((await cal.run(['download', id], inOwnFolder)).status).toBe(1);
  const poor = await cal.run([...buying(id), '--yes', '--json']);
  expect(poor.status).toBe(1);
  expect(JSON.parse(poor.stderr)).toMatchObject({ code: 'insufficient_coins', missing: 50 });

  await desk.admin().json(['admin', 'mint', cal.name, '120', '--reference', cal.name]);
  const receipt = await cal.json([...buying(id), '--yes', '--reference', 'page 1']);
  await cal.json(['download', id], inOwnFolder);

  const copy = readFileSync(join(inOwnFolder.cwd, basename(photo)));
  expect(copy.equals(readFileSync(photo))).toBe(true);
  expect(await cal.lines(['licences'])).toMatchObject([{ id: receipt.id, reference: 'page 1' }]);
  expect([await cal.balance(), await seller.balance()]).toEqual([70, 50]);
}

test('a drawn picture is published, found, bought and downloaded', async () => {
  await story(await desk.picture('Zoë in 東京.jpg'));
});

describeWithPhotos('a real press photo', () => {
  test('goes the same way', () => story(samplePhoto('press-handout-navy.jpg')));
});

describe('buy', () => {
  test('spends nothing without consent, over the cap, or with nowhere to save', async () => {
    const [{ id }, cal] = [await publish(), await desk.account('customer', 100)];
    writeFileSync(desk.path('taken.jpg'), 'mine');

    for (const [flags, status, message] of [
      [[], 2, '--yes --max-price 50'],
      [['--yes', '--max-price', '49'], 1, 'over --max-price 49'],
      [['--yes', '--output', 'taken.jpg'], 1, 'already exists'],
      [['--yes', '--output', 'missing/copy.jpg'], 1, 'no such file or folder'],
    ] as const) {
      const result = await cal.run([...buying(id), ...flags], { stdin: 'y\n' });
      expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
    }
    expect(await cal.balance()).toBe(100);
    expect(readFileSync(desk.path('taken.jpg'), 'utf8')).toBe('mine');
  });

  test('shows the embargo and earlier licences, and charges for a licence once', async () => {
    const { id } = await publish('--embargo', '2999-01-31T18:00+01:00');
    const cal = await desk.account('customer', 1000);
    await cal.json(['buy', id, '--license', 'editorial', '--yes']);

    const bought = await cal.run([...buying(id, 'exclusive'), '--yes', '--max-price', '900']);
    const again = await cal.run([...buying(id, 'exclusive'), '--output', 'exclusive.jpg']);

    expect(bought.stderr).toContain('not for use before 2999-01-31 17:00 UTC');
    expect(bought.stderr).toContain('1 licence, which will stay valid');
    expect(again.stdout).toContain('Nothing more was charged');
    expect(existsSync(desk.path('exclusive.jpg'))).toBe(true);
    expect(await cal.balance()).toBe(50);
  });
});

test('download replaces a file only with --force, and makes its name safe', async () => {
  const { id, bytes } = await publish('--file-name', '.profile "x"');
  const saved = desk.path('_profile _x_');
  writeFileSync(saved, 'mine');

  expect((await pia.run(['download', id])).status).toBe(1);
  expect(readFileSync(saved, 'utf8')).toBe('mine');

  await pia.json(['download', id, '--force']);
  expect(readFileSync(saved).length).toBe(bytes);
});

test('a preview needs no licence', async () => {
  const [{ id }, cal] = [await publish(), await desk.account('customer')];
  const { path } = await cal.json(['download', id, '--preview']);
  expect(readFileSync(desk.path(path)).toString('hex', 0, 2)).toBe('ffd8');
});

test('publish carries on past bad files, and a second run adds nothing', async () => {
  mkdirSync(desk.path('shoot'));
  await desk.picture('shoot/b.jpg');
  await desk.picture('shoot/c.jpg');
  writeFileSync(desk.path('shoot/a.jpg'), 'not a picture');
  writeFileSync(desk.path('shoot/.DS_Store'), 'clutter');

  const first = await pia.run(['publish', 'shoot', 'missing.jpg', ...OFFER]);
  const second = await pia.run(['publish', 'shoot', ...OFFER]);

  expect(first.status).toBe(1);
  expect(first.stderr).toContain('shoot/a.jpg: ');
  expect(first.stderr).toContain('4 files: 2 published, 2 failed.');
  expect(second.stderr).toContain('3 files: 2 already published, 1 failed.');
});

test('every text field reaches the ledger, and is shown without bidi controls', async () => {
  const text = {
    title: 'Late \u202eequaliser',
    caption: '2024',
    creator: 'Pia L',
    credit: 'Pia L/Agency',
    copyright: '© Pia L',
    instructions: 'No crop',
  };
  const flags = Object.entries(text).flatMap(([name, value]) => [`--${name}`, value]);
  const { id } = await publish(
    ...flags,
    '--usage-terms',
    'Print',
    '--taken-at',
    '2027-01',
    '--keywords',
    'zebra, cup',
  );

  expect(await pia.lines(['search', 'zebra'])).toMatchObject([
    { ...text, id, usageTerms: 'Print', takenAt: '2027-01', keywords: ['zebra', 'cup'] },
  ]);
  expect((await pia.run(['show', id, '--version', '1'])).stdout).toMatch(/Title +Late equaliser\n/);
});

test('any file can be sold as --kind file, in a topic that an admin added', async () => {
  writeFileSync(desk.path('notes.txt'), 'Team sheet');
  const args = [
    'publish',
    'notes.txt',
    '--kind',
    'file',
    '--topic',
    'Sport/Notes',
    '--editorial',
    '1',
  ];
  const early = await pia.run(args);
  expect(early).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Choose from: animal'),
  });

  await desk.admin().json(['admin', 'topic', 'add', 'sport/notes']);

  expect(await pia.json(args)).toMatchObject({ kind: 'file', topics: ['sport/notes'] });
  expect((await pia.run(['topics'])).stdout).toContain('sport/notes\n');
});

test('the feed goes on from the cursor that it gave', async () => {
  const cursorIn = (stderr: string) => /--after (\d+)/.exec(stderr)[1];
  const cursor = cursorIn((await pia.run(['feed', '--after', 'latest'])).stderr);
  const [first, second] = [await publish(), await publish()];

  const one = await pia.run(['feed', '--after', cursor, '--limit', '1']);
  const rest = await pia.lines(['feed', '--after', cursorIn(one.stderr)]);

  expect(one.stdout).toContain(first.id);
  expect(rest.map(({ asset }) => asset.id)).toEqual([second.id]);
});

test('search finds a photo by when it was taken', async () => {
  const pia = await desk.account('photographer');
  const listing = ['--topic', 'sport', '--editorial', '5', '--taken-at', '1999-12-31T23:30:00'];
  const { id } = await pia.json(['publish', await desk.picture(), ...listing]);
  const search = (...bounds: string[]) =>
    pia.lines(['search', '--photographer', pia.name, ...bounds]);

  expect(await search('--taken-from', '1999-12-31', '--taken-to', '2000-01-01')).toMatchObject([
    { id },
  ]);
  expect(await search('--taken-from', '2000-01-01')).toEqual([]);
});
