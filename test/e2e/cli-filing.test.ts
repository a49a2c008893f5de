import { appendFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { sha256Hex } from '../../protocol/hashing';
import { filesIn } from '../http/fixture';
import { useDesk } from '../support/cli-desk';
import { closeMocks, listen } from '../support/mock-gateway';
import {
  bytes,
  IIM,
  iimSegment,
  withSegments,
  xmpList,
  xmpPacket,
  xmpSegment,
} from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { spawnCli } from '../support/serve';

const desk = useDesk();
const OFFER = ['--topic', 'sport', '--editorial', '50'];
afterEach(closeMocks);

let pia: Awaited<ReturnType<typeof desk.account>>;
beforeAll(async () => {
  pia = await desk.account('photographer');
});

/** Writes a file, by default a picture of its own. */
async function put(name: string, content?: Buffer | string) {
  mkdirSync(dirname(desk.path(name)), { recursive: true });
  writeFileSync(desk.path(name), content ?? (await drawPhoto(name)));
  return name;
}

/** Passes calls on to the real gateway, and loses the replies that `drops` picks. */
async function link(drops: (path: string) => boolean = () => false) {
  const paths: string[] = [];
  const { url } = await listen(async (response, { url: path, headers, body }) => {
    paths.push(path);
    const post = body.length > 0 ? { method: 'POST', body } : {};
    const reply = await fetch(desk.serve().url + path, { headers, ...post });
    const answer = Buffer.from(await reply.arrayBuffer());
    if (drops(path)) response.destroy();
    else response.writeHead(reply.status).end(answer);
  });
  const count = (wanted: string) => paths.filter((path) => path === wanted).length;
  return { flags: ['--gateway', url], count };
}

/** Runs `job` beside a watch of `folder`, and gives how the watch ends. */
async function watching(folder: string, flags: string[], job) {
  const args = ['publish', folder, '--watch', '--settle', '1', ...OFFER, ...flags];
  const watch = spawnCli(args, pia.options());
  const warned = async (text: string) => {
    while (!watch.output.stderr.includes(text) && watch.child.exitCode === null) await pause(20);
  };
  try {
    await job({ printed: watch.printed, warned });
  } finally {
    watch.child.kill('SIGINT');
  }
  return watch.ended;
}

const RESTRICTED = xmpPacket('', 'photoshop:Instructions="No use in Norway"');

test('a folder is filed with its subfolders, and nothing is ever sent twice', async () => {
  for (const name of ['a.jpg', 'day 2/b.jpg', 'day 2/late/東京.jpg']) await put(`cup/${name}`);
  await put('cup/day 2/copy.jpg', await drawPhoto('cup/a.jpg'));
  await put('cup/broken.jpg', (await drawPhoto('broken')).subarray(0, 900));
  const clutter = '.DS_Store ._a.jpg Thumbs.db c.jpg.part d.JPG.crdownload .git/x __MACOSX/a.jpg';
  for (const name of clutter.split(' ')) await put(`cup/${name}`, 'clutter');
  symlinkSync(desk.path('cup'), desk.path('cup/day 2/loop'));
  const [one, two] = [await link(), await link()];

  const first = await pia.run(['publish', 'cup', ...OFFER, ...one.flags]);
  const second = await pia.run(['publish', 'cup', ...OFFER, ...two.flags]);

  expect(first.status).toBe(1);
  expect(first.stderr).toContain('5 files: 3 published, 1 already published, 1 failed.');
  expect(first.stderr).toContain('Failed: cup/broken.jpg');
  expect(second.stderr).toContain('5 files: 4 already published, 1 failed.');
  expect([one.count('/v1/tus'), two.count('/v1/tus')]).toEqual([4, 1]);
});

test("another photographer's file is refused without being sent", async () => {
  const { id } = await pia.json(['publish', await put('mine.jpg'), ...OFFER]);
  const [rival, { flags, count }] = [await desk.account('photographer'), await link()];
  const result = await rival.run(['publish', 'mine.jpg', ...OFFER, ...flags]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(id) });
  expect(count('/v1/tus')).toBe(0);
});

test('a link that keeps dropping is retried, and only the step that failed', async () => {
  let lost = 0;
  const { flags, count } = await link((path) => path === '/v1/requests' && ++lost <= 4);
  const result = await pia.run(['publish', await put('far.jpg'), ...OFFER, ...flags]);
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\w+ {2}published/) });
  expect(result.stderr).toContain('Trying again');
  expect(count('/v1/tus')).toBe(1);
});

test('when the link stays down, the files not yet begun are left for the next run', async () => {
  for (let number = 0; number < 6; number++) await put(`cut/${number}.jpg`);
  let down = false;
  const { flags } = await link((path) => (down ||= path.startsWith('/v1/files')));
  const pace = ['--retries', '0', '--parallel', '1'];
  const result = await pia.run(['publish', 'cut', ...OFFER, ...pace, ...flags]);
  expect(result).toMatchObject({ status: 3, stderr: expect.stringMatching(/failed, \d not sent/) });
});

test('flags win over a sidecar, which wins over the file; removing GPS is told', async () => {
  const own = 'photoshop:Headline="File" photoshop:Credit="File" photoshop:Instructions="File"';
  const gps = xmpSegment('', `${own} exif:GPSLatitude="51,30.1N"`);
  await put('text/a.jpg', withSegments(await drawPhoto('text'), gps));
  const keywords = xmpList('dc:subject', 'Bag', 'Smith, John');
  await put('text/A.XMP', xmpPacket(keywords, 'photoshop:Headline="Side" photoshop:Credit="Side"'));

  const { status, stderr } = await pia.run(['publish', 'text', ...OFFER, '--credit', 'Flag']);

  expect(status).toBe(0);
  expect(stderr).toContain('text/a.jpg: Its GPS position was removed');
  expect(await pia.lines(['search', 'Smith'])).toMatchObject([
    { credit: 'Flag', title: 'Side', instructions: 'File', keywords: ['Smith, John'] },
  ]);
});

test('a photo whose sidecar cannot be read is held back until that is mended', async () => {
  for (const name of ['a.jpg', 'b.jpg']) await put(`torn/${name}`);
  await put('torn/a.xmp', RESTRICTED.subarray(0, -45));

  const first = await pia.run(['publish', 'torn', ...OFFER]);

  expect(first.status).toBe(1);
  expect(first.stderr).toContain('torn/a.jpg: The sidecar a.xmp cannot be read');
  expect(first.stderr).toContain('2 files: 1 published, 1 failed.');
  await put('torn/a.xmp', RESTRICTED);
  expect(await pia.json(['publish', 'torn/a.jpg', ...OFFER])).toMatchObject({
    version: 1,
    instructions: 'No use in Norway',
  });
});

test('saved defaults outlast a login, and any price given replaces them all', async () => {
  const ida = desk.person('ida');
  const password = { stdin: 'correct horse' };
  await ida.json(['register', 'ida', '--role', 'photographer', '--password-stdin'], password);
  await ida.json(['defaults', '--topic', 'Nature', '--editorial', '7', '--exclusive', '700']);
  await ida.json(['login', 'ida', '--password-stdin'], password);

  expect(await ida.json(['publish', await put('ida1.jpg')])).toMatchObject({
    topics: ['nature'],
    prices: { editorial: 7, exclusive: 700 },
  });
  const { prices } = await ida.json(['publish', await put('ida2.jpg'), '--commercial', '9']);
  expect(prices).toEqual({ editorial: null, commercial: 9, exclusive: null });
  await ida.json(['defaults', '--clear']);
  expect((await ida.run(['publish', 'ida1.jpg'])).status).toBe(2);
});

test('what is not a photo is refused with the flag that publishes it', async () => {
  const publish = ['publish', await put('order.pdf', '%PDF-1.7'), ...OFFER];
  expect(await pia.run(publish)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('publish it as it is with --kind file.'),
  });
  expect(await pia.json([...publish, '--kind', 'file'])).toMatchObject({ kind: 'file' });
});

test('files share a cover, which is sent once and is not itself sold', async () => {
  await Promise.all([put('pack/a.pdf', 'A'), put('pack/b.pdf', 'B'), put('pack/cover.jpg')]);
  const { flags, count } = await link();
  const publish = ['publish', 'pack', ...OFFER, '--cover', 'pack/cover.jpg', ...flags];

  expect((await pia.run(publish)).status).toBe(2);
  const assets = await pia.lines([...publish, '--kind', 'file']);

  expect(assets.map(({ fileName }) => fileName).sort()).toEqual(['a.pdf', 'b.pdf']);
  expect(assets[0].cover).toMatch(/^[0-9a-f]{64}$/);
  // The two files, and the cover.
  expect(count('/v1/tus')).toBe(3);
});

test('--watch takes old, new and mended files, and stops cleanly', async () => {
  const slow = await drawPhoto('slow');
  await put('hot/old.jpg');
  await put('hot/slow.jpg', slow.subarray(0, 900));
  const { status, stderr } = await watching('hot', [], async (watch) => {
    await watch.printed(/published +hot\/old\.jpg/);
    await watch.warned('hot/slow.jpg: ');
    appendFileSync(desk.path('hot/slow.jpg'), slow.subarray(900));
    await put('hot/new/.DS_Store', 'clutter');
    await put('hot/new/late.xmp', xmpPacket('', 'photoshop:Headline="Watched"'));
    await put('hot/new/late.jpg');
    await watch.printed(/published +hot\/slow\.jpg/);
    await watch.printed(/published +hot\/new\/late\.jpg/);
  });
  expect(stderr).toContain('3 files: 3 published.');
  expect(status).toBe(0);
  expect(await pia.lines(['search', 'Watched'])).toMatchObject([{ fileName: 'late.jpg' }]);
});

test('--watch takes a photo again when its bad sidecar is mended or removed', async () => {
  for (const name of ['mended', 'removed']) {
    await put(`side/${name}.jpg`);
    await put(`side/${name}.xmp`, 'junk');
  }
  const { status } = await watching('side', ['--json'], async ({ printed, warned }) => {
    await Promise.all([warned('mended.xmp cannot be read'), warned('removed.xmp cannot be read')]);
    await put('side/mended.xmp', RESTRICTED);
    rmSync(desk.path('side/removed.xmp'));
    await printed(/^(?=.*mended\.jpg).*No use in Norway/m);
    await printed(/removed\.jpg/);
  });
  expect(status).toBe(0);
});

describe('--watch, when a writer stalls', () => {
  const AS_FILES = ['--kind', 'file'];
  const idOf = async ({ printed }, name: string): Promise<string> =>
    (await printed(new RegExp(`(\\w+) +published +${name}`)))[1];

  test('gives the same asset the rest of the file, even if that comes between two watches', async () => {
    const film = desk.path(await put('reel/film.mov', 'start'));
    let id = '';
    const first = await watching('reel', AS_FILES, async (watch) => {
      id = await idOf(watch, 'reel/film.mov');
      appendFileSync(film, ', middle');
      await watch.printed(new RegExp(`${id} +has grown, and is now version 2`));
    });
    expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('1 published.') });

    appendFileSync(film, ' and end');
    await watching('reel', AS_FILES, ({ printed }) => printed(/film\.mov/));
    expect(await pia.json(['show', id])).toMatchObject({
      version: 3,
      sha256: sha256Hex('start, middle and end'),
    });
  });

  test('withdraws the part if the whole is published already', async () => {
    await pia.json(['publish', await put('twin.mov', 'one half, another'), ...OFFER, ...AS_FILES]);
    const copy = desk.path(await put('twins/copy.mov', 'one half'));
    let id = '';
    const { stderr } = await watching('twins', AS_FILES, async (watch) => {
      id = await idOf(watch, 'twins/copy.mov');
      appendFileSync(copy, ', another');
      await watch.printed(/already published/);
    });
    expect(stderr).toContain(`${id} had only the start of this file, and is withdrawn.`);
    expect(await pia.json(['show', id])).toMatchObject({ status: 'withdrawn' });
  });

  test('does not take a longer file under the same name for the rest', async () => {
    let id = '';
    await put('sheets/team.txt', 'Saturday');
    await watching('sheets', AS_FILES, async (watch) => {
      id = await idOf(watch, 'sheets/team.txt');
      await put('sheets/team.txt', 'Sunday, with changes');
      await watch.printed(/published[^]*published/);
    });
    expect(await pia.json(['show', id])).toMatchObject({ version: 1, status: 'available' });
  });
});

test('the embargo, the profile and the history are shown', async () => {
  await pia.json(['profile', '--display-name', 'Pia Lund', '--location', 'Oslo']);
  const text = ['--title', 'Quokka', '--embargo', '2999-01-31T18:00+01:00'];
  const published = await pia.run(['publish', await put('held.jpg'), ...OFFER, ...text]);
  const id = published.stdout.split(' ')[0];
  const [found, shown] = [await pia.run(['search', 'quokka']), await pia.run(['show', id])];
  for (const { stdout } of [published, found, shown]) expect(stdout).toContain('2999-01-31 17:00');
  for (const { stdout } of [found, shown]) expect(stdout).toContain('(Pia Lund, Oslo)');

  await pia.json(['withdraw', id, '--reason', 'Sold elsewhere']);

  expect((await pia.run(['show', id])).stdout).toMatch(/WITHDRAWN.*\nReason +Sold elsewhere/);
  expect((await pia.run(['show', id, '--version', '1'])).stdout).toContain('WITHDRAWN');
  expect((await pia.run(['show', id, '--versions'])).stdout).toMatch(/Version +2.*\nReason +Sold/);
  expect((await pia.run(['feed', '--words', 'quokka'])).stdout).toMatch(
    /#\d+ published [^]*#\d+ WITHDRAWN [^]*Reason: Sold elsewhere/,
  );
});

test('publishing a file again restores an original that the market has lost', async () => {
  const publish = ['publish', await put('lost.jpg'), ...OFFER];
  const { id, sha256 } = await pia.json(publish);
  rmSync(filesIn(desk.serve().dataDir).find((path) => path.endsWith(sha256))!);
  const download = () => pia.run(['download', id, '--output', 'found.jpg']);
  expect((await download()).status).toBe(1);
  expect((await pia.run(['show', id])).stdout).toMatch(/NOT ON SALE FOR NOW: .*lost/);

  expect((await pia.run(publish)).stderr).toContain('now has it again');
  expect((await download()).status).toBe(0);
  expect((await pia.run(['show', id])).stdout).not.toContain('NOT ON SALE');
});

test('an encoding is named once, and until then she is shown how the text was read', async () => {
  const wanda = await desk.account('photographer');
  const polish = async (name: string) =>
    put(name, withSegments(await drawPhoto(name), iimSegment([IIM.byline, 'Micha\xb3 W\xb9sik'])));

  const guessed = await wanda.run(['publish', await polish('guessed.jpg'), ...OFFER]);
  await wanda.json(['defaults', '--encoding', 'CP1250']);

  expect(guessed.stderr).toContain('Western European: Creator "Micha³ W¹sik"');
  const named = await wanda.json(['publish', await polish('named.jpg'), ...OFFER]);
  expect([named.creator, named.warnings]).toEqual(['Michał Wąsik', undefined]);
});

test('a name that is not UTF-8 is reported, before a watch and during one', async () => {
  const misname = (name: string) =>
    writeFileSync(bytes(Buffer.from(desk.path('latin')), name), 'x');
  await put('latin/plain.jpg');
  misname('/m\xfcller.jpg');
  misname('/m\xf6ller.jpg');

  const { status, stderr } = await watching('latin', [], async ({ printed, warned }) => {
    await printed(/plain\.jpg/);
    misname('/caf\xe9.jpg');
    await warned('café.jpg: Its name is not UTF-8');
  });

  expect(status).toBe(1);
  expect(stderr).toContain('4 files: 1 published, 3 failed');
  expect((await pia.run(['publish', 'latin', ...OFFER])).stderr).toMatch(
    /möller.*not UTF-8.*müller/s,
  );
});
