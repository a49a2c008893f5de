import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { blobKey } from '../../store/names';
import { filesIn } from '../http/fixture';
import { useDesk } from '../support/cli-desk';
import { marketAt } from '../support/http';
import { runCli, startServe } from '../support/serve';
import { fillMarket } from '../support/small-market';

jest.setTimeout(180_000);
const desk = useDesk();

describe('verify', () => {
  let pia: Awaited<ReturnType<typeof desk.account>>, cal: typeof pia, printer: typeof pia;
  let picture: string, id: string, bought: string;

  beforeAll(async () => {
    [pia, cal, printer] = await Promise.all([
      desk.account('photographer'),
      desk.account('customer', 500),
      desk.account('customer'),
    ]);
    picture = await desk.picture();
    const offer = ['--topic', 'sport', '--editorial', '100', '--commercial', '200'];
    ({ id } = await pia.json(['publish', picture, ...offer]));
    const buy = ['buy', id, '--yes', '--json', '--reference', 'Zürich "}{"', '--licence'];
    bought = (await cal.run([...buy, 'editorial', '--output', 'bought.jpg'])).stdout;
    await cal.run([...buy, 'commercial']);
  });

  const saved = (content: string | Buffer) => {
    writeFileSync(desk.path('saved.json'), content);
    return 'saved.json';
  };

  test('a printer verifies a receipt however it was saved', async () => {
    const pretty = JSON.stringify(JSON.parse(bought), null, 2).replaceAll('\n', '\r\n');
    for (const content of [bought, `\ufeff${pretty}`, Buffer.from(`\ufeff${pretty}`, 'utf16le')]) {
      expect(await printer.run(['verify', saved(content)])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`genuine, and ${cal.name}'s licence stands`),
      });
    }
    const { stdout: both } = await cal.run(['licences', '--json']);
    expect(await printer.lines(['verify', '-'], { stdin: both })).toMatchObject([
      { stands: true, receipt: { licence: 'editorial' } },
      { stands: true, receipt: { licence: 'commercial' } },
    ]);
  });

  test('one altered receipt among several fails the file', async () => {
    const altered = bought.replace('"licence":"editorial"', '"licence":"exclusive"');
    const { status, stdout } = await printer.run(['verify', saved(altered + bought)]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/NOT genuine.*Field +licence\nExpected +"editorial".*1 of 2 receipts/s);
    expect(await printer.run(['verify', saved(bought.slice(0, -9))])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('JSON is damaged'),
    });
  });

  test('an id serves only those who may read the receipt', async () => {
    const { id: receipt } = JSON.parse(bought);
    expect(await cal.json(['verify', receipt.toUpperCase()])).toMatchObject({ stands: true });
    expect(await printer.run(['verify', receipt])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('ask for it as a JSON file'),
    });
  });

  test('a file is traced to its photographer, and a kill is shouted', async () => {
    const { stdout } = await printer.run(['verify', 'bought.jpg']);
    expect(stdout).toMatch(
      new RegExp(`^${pia.name} published these bytes at .* version 1 of ${id}`),
    );
    expect(await printer.run(['verify', await desk.picture()])).toMatchObject({ status: 1 });
    expect((await printer.run(['verify', '.'])).stderr).toContain('Cannot use .: it is a folder');

    await pia.json(['correct', id, '--caption', 'In Milan', '--reason', 'Wrong\u202e\ncity']);
    await pia.json(['kill', id, '--reason', 'Staged', '--yes']);
    expect(await printer.run(['verify', picture])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/\nKILLED .*Staged\nCORRECTED .*caption. Reason: Wrong city\n/),
    });
    expect(await printer.run(['verify', saved(bought)])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('genuine, but the asset was KILLED'),
    });
  });
});

describe('audit', () => {
  const run = (...args: string[]) => {
    mkdirSync(desk.path('tmp'), { recursive: true });
    return runCli(['audit', ...args], { cwd: desk.path(), env: { TMPDIR: desk.path('tmp') } });
  };
  const copy = (name: string) => cpSync(desk.path('killed'), desk.path(name), { recursive: true });
  // SQLite's readers note their place in the -shm file, which holds no data.
  const contents = (name: string) =>
    filesIn(desk.path(name))
      .filter((path) => !path.endsWith('-shm'))
      .map((path) => [path, createHash('sha256').update(readFileSync(path)).digest('hex')]);
  let whileRunning: Awaited<ReturnType<typeof run>>;
  let original: string;

  beforeAll(async () => {
    const serve = await startServe({ dataDir: desk.path('killed'), args: ['--rate-limit', 'off'] });
    try {
      const market = await marketAt(serve.url, serve.adminToken);
      const { cal } = await fillMarket(market);
      original = (await market.read(cal, '/v1/licences')).items[0].sha256;
      whileRunning = await run('--data', 'killed', '--originals', '--json');
    } finally {
      await serve.kill();
    }
  });

  test('it reads a running market, and a crashed one without changing a byte', async () => {
    expect(whileRunning).toMatchObject({ status: 0, stderr: '' });
    const { channels, counts } = JSON.parse(whileRunning.stdout);
    expect(counts).toMatchObject({ assets: 4, receipts: 3, originals: 4 });
    writeFileSync(desk.path('report.json'), whileRunning.stdout);

    const before = contents('killed');
    const { status, stdout } = await run(
      '--data',
      'killed',
      '--originals',
      '--against',
      'report.json',
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/is sound.\nIt continues.*3 receipts.*4, all whole/s);
    expect(stdout).toContain(channels.clients.hash);
    expect(contents('killed')).toEqual(before);
    expect(readdirSync(desk.path('tmp'))).toEqual([]);
  });

  test('it names what is wrong, as plain text, and exits with 1', async () => {
    copy('edited');
    const database = new Database(desk.path('edited/ledger/ledger.db'));
    database.exec(
      `UPDATE state SET value = '{"coins":"\\u001b[2J"}' WHERE key = CAST('wallet|cal' AS BLOB)`,
    );
    database.close();
    const { status, stdout } = await run('--data', 'edited');
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /NOT sound.*Channel +trades\nBlock +\d+\nTransaction .*Key +wallet\|cal/s,
    );
    expect(stdout).not.toContain('\x1b');
  });

  test.each([
    ['a damaged original', 'store', (path: string) => writeFileSync(path, 'x'), /hashes to/],
    ['a lost original', 'store', (path: string) => rmSync(path), /no such file/],
    [
      'a damaged copy in the backup store',
      'second',
      (path: string) => writeFileSync(path, ''),
      /second/,
    ],
  ])('it finds %s, and does not repair it', async (name, store, damage, found) => {
    copy(name);
    cpSync(desk.path(name, 'store'), desk.path(name, 'second'), { recursive: true });
    damage(desk.path(name, store, blobKey(original)));
    const before = contents(name);

    const flags = ['--originals', '--backup-store', join(name, 'second'), '--json'];
    const { status, stdout } = await run('--data', name, ...flags);
    expect([status, JSON.parse(stdout).finding]).toMatchObject([
      1,
      { check: 'original', expected: original, found: expect.stringMatching(found) },
    ]);
    expect(contents(name)).toEqual(before);
  });

  test('an encrypted store takes its key, and without it is not called damaged', async () => {
    const key = desk.path('store.key');
    expect(await runCli(['store', 'key', key])).toMatchObject({ status: 0 });
    const serve = await startServe({ dataDir: desk.path('keyed'), args: ['--store-key', key] });
    try {
      const market = await marketAt(serve.url, serve.adminToken);
      await market.publish(await market.register('photographer'));
    } finally {
      await serve.stop();
    }
    expect(await run('--data', 'keyed', '--originals', '--store-key', key)).toMatchObject({
      status: 0,
    });
    expect(await run('--data', 'keyed', '--originals')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('--store-key'),
    });
  });

  test('a mistyped folder is refused, and not created', async () => {
    expect((await run('--data', 'nowhere')).stderr).toContain('no embedded market in nowhere');
    const { stderr } = await run('--data', 'killed', '--originals', '--store', 'nowhere');
    expect(stderr).toContain('Check --store');
    expect(existsSync(desk.path('nowhere'))).toBe(false);
  });
});
