import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { sha256Hex } from '../../protocol/hashing';
import { useDesk } from '../support/cli-desk';
import { bytes, IIM, iimSegment, withSegments } from '../support/photo-files';
import { drawScene } from '../support/photos';
import { spawnCli } from '../support/serve';
import { until } from '../support/wait';

const desk = useDesk();
const OFFER = ['--topic', 'sport', '--editorial', '5', '--exclusive', '50'];
const REASON = ['--reason', 'Stolen'];

let pia: Awaited<ReturnType<typeof desk.account>>;
let sam: typeof pia, cal: typeof pia, admin: typeof pia;
beforeAll(async () => {
  [pia, sam, cal] = await Promise.all([
    desk.account('photographer'),
    desk.account('photographer'),
    desk.account('customer', 500),
  ]);
  admin = desk.admin();
});

function save(name: string, content: Buffer): string {
  writeFileSync(desk.path(name), content);
  return name;
}
const said = async (person: typeof pia, ...args: string[]) => {
  const { stdout, stderr } = await person.run(args);
  return (stdout + stderr).replace(/\s+/g, ' ');
};

test('a caption that is fixed under a watch becomes a correction', async () => {
  const scene = await drawScene('watched');
  const write = (caption: string) =>
    save('hot/goal.jpg', withSegments(scene, iimSegment([IIM.caption, caption])));
  mkdirSync(desk.path('hot'));
  write('Berg');
  const watch = spawnCli(['publish', 'hot', '--watch', '--settle', '1', ...OFFER], pia.options());
  const captions = async () => (await cal.lines(['search'])).map(({ caption }) => caption).join();
  try {
    await until(async () => (await captions()) === 'Berg');
    write('Borg');
    await until(async () => (await captions()) === 'Borg');
  } finally {
    watch.child.kill('SIGINT');
  }

  expect((await watch.ended).stdout).toContain('corrected from the file');
  expect(await said(pia, 'publish', 'hot', ...OFFER)).toContain('already published');
});

test('a look-alike is held, shown to the admin beside the other, and its end is told', async () => {
  const scene = await drawScene('alike');
  await pia.json(['publish', save('first.jpg', scene), ...OFFER]);
  const copy = save('copy.jpg', await sharp(scene).flop().toBuffer());

  expect(await said(sam, 'publish', copy, ...OFFER)).toMatch(/ held .*until an admin has decided/);
  const { id } = await admin.json(['reviews']);
  const { previews } = await admin.json(['reviews', 'show', String(id), '-o', 'queue']);
  expect(
    new Set(previews.map((path: string) => sha256Hex(readFileSync(desk.path(path))))).size,
  ).toBe(2);
  await admin.json(['reviews', 'refuse', String(id), ...REASON]);

  expect(await said(sam, 'notices')).toMatch(/An admin refused it.*Stolen/);
  expect(await admin.lines(['reviews'])).toEqual([]);
});

test('a report leads to a withdrawal, a takedown and a release, and all are told', async () => {
  const scene = await drawScene('reported');
  const { id } = await sam.json(['publish', save('his.jpg', scene), ...OFFER]);
  const review = await pia.json(['report', id, '--reason', 'It is mine']);
  await admin.json(['reviews', 'refuse', String(review.id), ...REASON]);
  expect(await said(sam, 'relist', id)).toContain('only an admin can undo');
  expect(await said(admin, 'relist', id)).toContain('is on sale');

  expect(await admin.json(['admin', 'assets', sam.name, '--kill', ...REASON, '--yes'])).toEqual({
    count: 1,
  });

  expect(await said(sam, 'notices')).toMatch(/TAKEN OFF SALE.*GIVEN BACK.*TAKEN DOWN BY AN ADMIN/);
  const hers = save('hers.jpg', bytes(scene, 'x'));
  expect(await said(pia, 'publish', hers, ...OFFER)).toContain('ask for its release');
  await admin.json(['admin', 'release', id, pia.name]);
  await pia.json(['publish', hers, ...OFFER]);
  expect(await said(cal, 'verify', hers)).toMatch(
    new RegExp(`${pia.name} published.*TAKEN DOWN.*${id}`),
  );
});

test('a picture that is swapped after an exclusive sale is not what download saves', async () => {
  const scene = await drawScene('sold');
  const { id } = await pia.json(['publish', save('sold.jpg', scene), ...OFFER]);
  const frame = await pia.json([
    'publish',
    save('frame.jpg', await sharp(scene).resize(600).toBuffer()),
    ...OFFER,
  ]);
  expect(await said(cal, 'buy', id, '--licence', 'exclusive', '--yes')).toContain(
    `${frame.id}: not sold`,
  );
  await pia.json(['correct', id, '--file', save('other.jpg', await drawScene('unrelated'))]);

  expect(await said(cal, 'download', id, '-o', 'got.jpg')).toMatch(/FILE CHANGED.*DIFFERENT/);
  expect(readFileSync(desk.path('got.jpg')).equals(scene)).toBe(true);
});

test('an invited account logs in with its token, and is shown as verified', async () => {
  const { token } = await admin.json(['admin', 'invite', 'reuters', '--role', 'photographer']);
  const guest = desk.person('reuters');
  await guest.json(['login', 'reuters', '--token-stdin'], { stdin: token });
  const { id } = await guest.json(['publish', await desk.picture(), ...OFFER]);
  expect(await said(cal, 'show', id)).not.toContain('[verified]');

  await admin.json(['admin', 'verify', 'reuters']);

  expect(await said(cal, 'show', id)).toContain('by reuters [verified]');
  expect((await desk.person('x', { HYPERPUBSUB_TOKEN: token }).run(['wallet'])).status).toBe(1);
});

test('a scoop is read as a preview, bought, and proven to be first', async () => {
  const [scene, feed] = [await drawScene('scoop'), `${pia.name}/scoops`];
  await pia.json(['sealed', 'open', 'scoops']);
  await cal.json(['sealed', 'join', feed]);
  await pia.json(['sealed', 'grant', 'scoops', cal.name, '--yes']);
  const { asset } = await pia.json([
    'sealed',
    'publish',
    'scoops',
    save('scoop.jpg', scene),
    ...OFFER,
  ]);
  expect(await said(cal, 'sealed', 'read', feed, '-o', 'in')).toMatch(
    /scoop-preview.jpg.*PREVIEW.*exclusive 50/,
  );
  const order = ['--licence', 'exclusive', '--yes'];
  expect(await said(cal, 'buy', asset.id, ...order)).toContain('"sealed buy"');

  const [receipt, saved] = await cal.lines(['sealed', 'buy', feed, asset.id, ...order, '-o', 'in']);

  expect(receipt).toMatchObject({ price: 50, licence: 'exclusive' });
  expect(readFileSync(desk.path(saved.path)).equals(scene)).toBe(true);
  const leak = await sam.json([
    'publish',
    save('leak.jpg', await sharp(scene).resize(500).toBuffer()),
    ...OFFER,
  ]);
  expect(await said(cal, 'sealed', 'report', feed, asset.id, leak.id, ...REASON)).toContain(
    `${pia.name} had a similar picture first`,
  );
});
