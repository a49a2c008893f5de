import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Client as SshClient, type SFTPWrapper } from 'ssh2';
import { Client } from '../../client';
import { IncomingFile } from '../../gateway/cameras/incoming-file';
import type { Asset } from '../../protocol/asset';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS, MIB } from '../../protocol/limits';
import { expectRefusal, filesHolding, useGateway } from '../http/fixture';
import { droppingLink } from '../support/dropping-link';
import { type Json, success, type User } from '../support/http';
import { withSegments, xmpPacket, xmpSegment } from '../support/photo-files';
import { drawLargePhoto, drawPhoto } from '../support/photos';
import { describeWith } from '../support/programs';
import { curl, lftp, openSsh, type SftpLogin } from '../support/sftp-clients';

const market = useGateway({ sftpPort: 0, quotaBytes: 30 * MIB });
const SETTINGS = { label: 'Z9', topics: ['sport'], prices: { editorial: 40 } };
const RESTRICTED = xmpPacket('', 'photoshop:Instructions="No use in Norway"');

let pia: User;
let login: SftpLogin & Json;
let card: string;
const clients: SshClient[] = [];

const newLogin = (more = {}) =>
  success(market.post(pia, '/v1/camera-logins', { ...SETTINGS, ...more }));
const published = async (): Promise<Asset[]> =>
  (await market.read(pia, `/v1/assets?photographer=${pia.account}`)).items.reverse();
const names = async () => (await published()).map(({ fileName }) => fileName);
const refusals = async () => (await market.read(pia, '/v1/camera-logins')).items[0].refusals;

async function put(name: string, content?: Buffer | string): Promise<Buffer> {
  const bytes = Buffer.from(content ?? (await drawPhoto(pia.account + name)));
  mkdirSync(dirname(join(card, name)), { recursive: true });
  writeFileSync(join(card, name), bytes);
  return bytes;
}

/** A connection that stays open, as a camera's does. */
async function connected({ username, password, sftp }: SftpLogin = login, more = {}) {
  const client = new SshClient();
  clients.push(client);
  await once(
    client.connect({ host: '127.0.0.1', port: sftp.port, username, password, ...more }),
    'ready',
  );
  client.on('error', () => undefined);
  const channel: SFTPWrapper = await promisify(client.sftp.bind(client))();
  const call = (method: string, ...args: unknown[]): Promise<Json> =>
    promisify(channel[method].bind(channel))(...args);
  const write = (file: Buffer, bytes: Buffer, at: number) =>
    call('write', file, bytes, 0, bytes.length, at);
  async function send(path: string, content: Buffer | string) {
    const file = await call('open', path, 'w');
    await write(file, Buffer.from(content), 0);
    await call('close', file);
  }
  return { client, call, write, send };
}

beforeEach(async () => {
  pia = await market.register('photographer');
  login = await newLogin({ event: 'Cup final' });
  card = mkdtempSync(join(tmpdir(), 'hps-card-'));
});
afterEach(() => {
  for (const client of clients.splice(0)) client.destroy();
  rmSync(card, { recursive: true });
});

describeWith('sftp', "OpenSSH's sftp", () => {
  test('files a folder with its sidecars, whichever comes first, and passes over clutter', async () => {
    const photo = await put('day/a.jpg');
    await put('day/late/東京.JPG');
    await put('day/.DS_Store', 'clutter');
    await put('day/.Trashes/501/deleted.jpg');
    await put('day/@eaDir/a.jpg/thumbnail.jpg');
    for (const name of ['b.jpg', 'c.jpg']) await put(name);
    for (const name of ['B.XMP', 'c.jpg.xmp']) await put(name, RESTRICTED);

    const script =
      'cd St.Pauli\nput -rp day\nput B.XMP\nput b.jpg\nput c.jpg\nput c.jpg.xmp\nput day/a.jpg';
    expect(await openSsh('sftp', login, card, script)).toMatchObject({ status: 0 });

    const assets = (await published()).sort((a, b) => (a.fileName < b.fileName ? -1 : 1));
    const common = {
      event: 'Cup final',
      topics: ['sport'],
      prices: { editorial: 40, exclusive: null },
    };
    expect(assets).toMatchObject([
      { ...common, fileName: 'a.jpg', sha256: sha256Hex(photo), version: 1 },
      { ...common, fileName: 'b.jpg', instructions: 'No use in Norway', version: 1 },
      { ...common, fileName: 'c.jpg', instructions: 'No use in Norway', version: 2 },
      { ...common, fileName: '東京.JPG' },
    ]);
  });

  test('a file is published under its final name, and one that was cut off is resumed', async () => {
    const photo = await put('big.jpg', await drawLargePhoto('reput'));
    await put('a.jpg');
    expect((await openSsh('sftp', login, card, 'put a.jpg a.jpg.filepart')).status).toBe(0);
    const link = await droppingLink(`sftp://127.0.0.1:${login.sftp.port}`, [2_000_000]);
    const far = { ...login, sftp: { port: Number(new URL(link.url).port) } };
    try {
      expect((await openSsh('sftp', far, card, 'put big.jpg')).status).not.toBe(0);
      expect(await names()).toEqual([]);
      const rest = await openSsh(
        'sftp',
        far,
        card,
        'reput big.jpg\nrename a.jpg.filepart goal.jpg',
      );
      expect(rest.status).toBe(0);
    } finally {
      await link.close();
    }
    expect(await published()).toMatchObject([
      { sha256: sha256Hex(photo) },
      { fileName: 'goal.jpg' },
    ]);
    expect(link.counts.sentBytes / photo.length).toBeLessThan(1.2);
  });

  test('a refusal fails the transfer, and is listed until the file has come whole', async () => {
    const photo = await put('whole.jpg');
    await put('half.jpg', photo.subarray(0, 900));
    await put('notes.txt', 'Dear desk');
    for (const name of ['half.jpg', 'notes.txt']) {
      expect((await openSsh('sftp', login, card, `put ${name}`)).status).toBe(1);
    }
    expect(await refusals()).toMatchObject([
      { file: 'notes.txt', code: 'unsupported_media', detail: expect.not.stringContaining('kind') },
      { file: 'half.jpg', code: 'invalid_image', detail: expect.stringContaining('truncated') },
    ]);
    expect((await openSsh('sftp', login, card, 'reput whole.jpg half.jpg')).status).toBe(0);
    expect([await names(), await refusals()]).toMatchObject([
      ['half.jpg'],
      [{ file: 'notes.txt' }],
    ]);
  });

  test('nothing can be read back, and there is no shell', async () => {
    await put('a.jpg');
    const script =
      'put a.jpg\nput a.jpg b.part\nls -la\n-get b.part x\n-get ../../etc/passwd y\nrm a.jpg\nget a.jpg z';
    const { status, stdout, stderr } = await openSsh('sftp', login, card, script);
    expect([status, readdirSync(card)]).toEqual([1, ['a.jpg']]);
    expect(stdout).toMatch(/ls -la\nsftp>/);
    expect(stderr).toMatch(/b\.part.*Permission denied/);
    expect(await names()).toEqual(['a.jpg']);
    expect(await openSsh('ssh', login, card, 'id')).toMatchObject({
      status: 255,
      stdout: '',
      stderr: expect.stringContaining('exec request failed'),
    });
  });
});

describeWith('curl', 'curl', () => {
  test('makes folders, renames and resumes', async () => {
    await put('a.jpg');
    const rename = ['-Q', '-rename /2027.01.31/a.tmp /2027.01.31/a.jpg'];
    expect(
      await curl(login, card, '2027.01.31/a.tmp', '-T', 'a.jpg', '--ftp-create-dirs', ...rename),
    ).toMatchObject({ status: 0 });
    const photo = await put('b.jpg');
    await put('start', photo.subarray(0, 900));
    await curl(login, card, 'b.jpg', '-T', 'start');
    expect(await curl(login, card, 'b.jpg', '-T', 'b.jpg', '-C', '-')).toMatchObject({ status: 0 });
    expect(await published()).toMatchObject([{ fileName: 'a.jpg' }, { sha256: sha256Hex(photo) }]);
    expect((await curl(login, card, 'b.jpg')).stderr).toMatch(/Permission denied/);
  });

  test("a resuming client's new picture is not taken for the last one of its name", async () => {
    for (const name of ['a.jpg', 'b.jpg']) {
      await put(name);
      expect((await curl(login, card, 'DSC_1.jpg', '-T', name, '-C', '-')).status).toBe(0);
    }
    expect(await names()).toEqual(['DSC_1.jpg', 'DSC_1.jpg']);
  });

  test('is told of a refusal', async () => {
    await put('notes.txt', 'Dear desk');
    expect((await curl(login, card, 'notes.txt', '-T', 'notes.txt')).status).not.toBe(0);
    expect(await refusals()).toMatchObject([{ code: 'unsupported_media' }]);
  });
});

describeWith('lftp', 'lftp', () => {
  test('mirrors a folder in parallel under temporary names, and shows a refusal', async () => {
    for (const name of ['a.jpg', 'b.jpg', 'more/a.jpg']) await put(`shoot/${name}`);
    const mirror = 'set xfer:use-temp-file on; mirror -R --parallel=2 shoot';
    expect(await lftp(login, card, mirror)).toMatchObject({ status: 0 });
    expect((await names()).sort()).toEqual(['a.jpg', 'a.jpg', 'b.jpg']);
    await put('notes.txt', 'Dear desk');
    expect(await lftp(login, card, 'put notes.txt')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('JPEG'),
    });
  });
});

test('a login is short, is stored only wrapped, and opens nothing but SFTP', async () => {
  const { username, password } = login;
  expect(`${username} ${password}`).toMatch(/^[0-9a-z]{8} [a-z]{14}$/);
  expect(filesHolding(market.dataDir, password)).toEqual([]);
  for (const name of [username, pia.account]) {
    expectRefusal(
      await market.call('POST', '/v1/sessions', { json: { name, password } }),
      'wrong_password',
      /wrong/,
    );
  }
  await expect(connected({ ...login, password: 'a'.repeat(14) })).rejects.toThrow(/authentication/);
  const { client } = await connected({ ...login, password: password.toUpperCase() });
  const forwarding = promisify(client.forwardOut.bind(client))(
    '127.0.0.1',
    1,
    '127.0.0.1',
    login.sftp.port,
  );
  await expect(forwarding).rejects.toThrow(/open failure/);

  const again = () => success(market.post(pia, '/v1/camera-logins', SETTINGS, 'once'));
  const first = await again();
  expect(await again()).toMatchObject({ username: first.username, password: null });
  expectRefusal(
    await market.post(pia, '/v1/camera-logins', { ...SETTINGS, token: pia.token }),
    'invalid_input',
    /only the scope publish/,
  );
});

test('the library makes one without showing its own key, and revoking ends an open connection', async () => {
  const { cameras } = new Client({ gateways: [market.url], token: pia.token });
  await expect(cameras.add({ ...SETTINGS, topics: ['spotr'] })).rejects.toThrow('spotr');
  const own = (await cameras.add(SETTINGS)) as SftpLogin;
  expect((await market.read(pia, '/v1/keys')).items).toHaveLength(3);
  const { send } = await connected(own);
  await send('a.jpg', await drawPhoto('revoked 1'));
  await cameras.revoke(own.username);
  await expect(send('b.jpg', await drawPhoto('revoked 2'))).rejects.toThrow('revoked');
  await expect(connected(own)).rejects.toThrow(/authentication/);
  expect((await cameras.list()).items).toMatchObject([{ username: login.username }]);
});

test('GPS goes, unless the login says to keep it', async () => {
  const located = async (seed: string) =>
    withSegments(await drawPhoto(seed), xmpSegment('', 'exif:GPSLatitude="51,30.1N"'));
  await (await connected()).send('a.jpg', await located('gps 1'));
  await (await connected(await newLogin({ gps: 'keep' }))).send('b.jpg', await located('gps 2'));
  const originals = await Promise.all(
    (await published()).map(({ id }) => market.get(pia, `/v1/assets/${id}/original`)),
  );
  expect(originals.map(({ bytes }) => bytes.includes('GPSLatitude'))).toEqual([false, true]);
});

test("a sidecar undoes no correction, is not given to another card's frame, and must be readable", async () => {
  const { send } = await connected();
  const taken = (time: string) => `photoshop:DateCreated="2026-05-01T${time}:00"`;
  const captioned = (headline: string, more = '') =>
    xmpPacket('', `photoshop:Headline="${headline}" ${more}`);
  const photo = withSegments(await drawPhoto('first card'), xmpSegment('', taken('10:00')));
  await send('DSC_1.jpg', photo);
  await send('DSC_1.xmp', captioned('Second card', taken('15:00')));
  await send('DSC_1.jpg', await drawPhoto('second card'));
  expect(await published()).toMatchObject([{ title: null }, { title: 'Second card' }]);

  const [{ id }] = await published();
  await send('again.jpg', photo);
  await send('again.xmp', captioned('Berg'));
  await success(
    market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json: { title: 'Borg' } }),
  );
  await send('again.xmp', captioned('Berg'));
  await send('again.jpg', photo);
  await send('again.xmp', captioned('Burg'));
  await expect(send('again.jpg', photo)).rejects.toThrow('has been corrected');
  expect((await published())[0]).toMatchObject({ title: 'Borg', version: 3 });

  await expect(send('torn.xmp', '<x:xmpmeta')).rejects.toThrow('cannot be read');
  await expect(send('torn.jpg', await drawPhoto('torn'))).rejects.toThrow('may restrict use');
});

test('a sidecar that may be for another picture is never applied, nor dropped, in silence', async () => {
  const { send, call } = await connected();
  const taken = (day: string) => `photoshop:DateCreated="2026-05-${day}T10:00:00"`;
  const photo = async (seed: string) =>
    withSegments(await drawPhoto(seed), xmpSegment('', taken('01')));
  await send('a.xmp', xmpPacket('', `photoshop:Headline="Raw" ${taken('09')}`));
  await send('a.jpg', await photo('unrelated'));
  await send('a.xmp', RESTRICTED);
  expect(await published()).toMatchObject([{ title: null, instructions: null }]);
  expect(await refusals()).toMatchObject([
    { file: 'a.xmp', detail: expect.stringContaining('kept for the next picture') },
    { file: 'a.jpg', detail: expect.stringContaining('without the sidecar') },
  ]);
  await send('a.xmp', xmpPacket('', `photoshop:Instructions="No use" ${taken('01')}`));
  expect(await published()).toMatchObject([{ instructions: 'No use' }]);

  await send('b.xmp', xmpPacket('', `photoshop:Instructions="No use" ${taken('09')}`));
  await expect(send('b.jpg', await photo('held'))).rejects.toThrow('restricts use');
  await call('unlink', 'b.xmp');
  await send('b.jpg', await photo('held'));
  expect(await names()).toEqual(['a.jpg', 'b.jpg']);
});

test('writes may come out of order, but a gap, the size limit and the quota refuse a file', async () => {
  const { call, write } = await connected();
  const photo = await drawPhoto('out of order');
  const file = await call('open', 'a.jpg', 'w');
  await write(file, photo.subarray(1000), 1000);
  await write(file, photo.subarray(0, 1000), 0);
  await call('close', file);
  expect(await published()).toMatchObject([{ sha256: sha256Hex(photo) }]);

  for (const [at, reason] of [
    [50, /missing/],
    [31 * MIB, /quota/],
    [LIMITS.uploadBytes, /512 MiB/],
  ] as const) {
    const refused = await call('open', 'b.jpg', 'w');
    await write(refused, photo, at).catch(() => undefined);
    await expect(call('close', refused)).rejects.toThrow(reason);
    await expect(call('stat', 'b.jpg')).rejects.toThrow('No such file');
  }
});

test('a camera that comes back takes its file over from the connection that hangs', async () => {
  const photo = await drawPhoto('hanging');
  const [old, fresh] = [await connected(), await connected()];
  await old.write(await old.call('open', 'a.jpg', 'w'), photo.subarray(0, 1000), 0);
  const file = await fresh.call('open', 'a.jpg', 'a');
  await fresh.write(file, photo.subarray(1000), 0);
  await fresh.call('close', file);
  expect(await published()).toMatchObject([{ sha256: sha256Hex(photo) }]);
});

test('a size is told only once the last writes of a dropped connection are on disk', async () => {
  const photo = await drawPhoto('slow disk');
  const old = await connected();
  const file = await old.call('open', 'a.jpg', 'w');
  const disk = new EventEmitter();
  const slow = jest.spyOn(IncomingFile.prototype, 'write');
  slow.mockImplementationOnce(async function (this: IncomingFile, ...args) {
    const ready = once(disk, 'ready');
    disk.emit('asked');
    await ready;
    return this.write(...args);
  });
  try {
    old.write(file, photo.subarray(0, 1000), 0).catch(() => undefined);
    await once(disk, 'asked');
    old.client.destroy();
    const { client, call, send } = await connected();
    await send('other.jpg', await drawPhoto('not held up'));
    const told = call('stat', 'a.jpg');
    // The connection keeps its order, so the gateway has the question once this is answered.
    await promisify(client.sftp.bind(client))();
    disk.emit('ready');
    expect((await told).size).toBe(1000);
  } finally {
    disk.emit('ready');
    slow.mockRestore();
  }
});

test.each([
  ['0', 0, 0],
  ['0', 1000, 0],
  ["the file's start", 1000, 1000],
])(
  'a client that counts from %s goes on from the %i bytes that it was told, though more came since',
  async (_, told, offset) => {
    const photo = await drawPhoto(`late ${told} ${offset}`);
    const [old, fresh] = [await connected(), await connected()];
    const first = await old.call('open', 'a.jpg', 'w');
    if (told > 0) await old.write(first, photo.subarray(0, told), 0);
    expect((await fresh.call('stat', 'a.jpg')).size).toBe(told);
    await old.write(first, photo.subarray(told, 1500), told);
    old.client.destroy();

    const file = await fresh.call('open', 'a.jpg', 'a');
    await fresh.write(file, photo.subarray(told), offset);
    await fresh.call('close', file);
    expect(await published()).toMatchObject([{ sha256: sha256Hex(photo) }]);
  },
);

test('a size that has since been written past does not shorten a file', async () => {
  const photo = await drawPhoto('in pieces');
  const [own, other] = [await connected(), await connected()];
  async function add({ call, write } = own, mode: string, from: number, to?: number) {
    const file = await call('open', 'a.part', mode);
    await call('stat', 'a.part');
    await write(file, photo.subarray(from, to), mode === 'a' ? 0 : from);
    await call('close', file);
  }
  await add(own, 'a', 0, 300);
  await own.call('stat', 'a.part');
  await add(own, 'a', 300, 600);
  await add(own, 'a', 600, 900);
  await own.call('stat', 'a.part');
  await add(other, 'a', 900, 1200);
  await add(own, 'r+', 1200);
  await own.call('rename', 'a.part', 'a.jpg');
  expect(await published()).toMatchObject([{ sha256: sha256Hex(photo) }]);
});

test("two connections that each wait for the other's file hold up neither file, and keep no slot", async () => {
  await market.restart({ rateLimit: true, capacity: { uploadsPerAccount: 4 } });
  login.sftp = (await market.read(pia, '/v1/camera-logins')).sftp;
  const names = ['a.jpg', 'b.jpg'];
  const both = [await connected(), await connected()];
  for (const [at, { call }] of both.entries()) await call('open', names[at], 'w');
  await Promise.allSettled(both.map(({ call }, at) => call('open', names[1 - at], 'w')));
  for (const { client } of both) client.destroy();
  const { call, send } = await connected();
  for (const name of names) {
    await call('stat', name);
    await send(name, await drawPhoto(`crossed ${name}`));
  }
  expect(await published()).toHaveLength(2);
  for (const name of 'cdef') await call('open', `${name}.jpg`, 'w');
  await expect(call('open', 'g.jpg', 'w')).rejects.toThrow('limit is 4');
});

test('the host key stays, and guesses are slowed', async () => {
  await market.restart({ rateLimit: true });
  const { sftp } = await market.read(pia, '/v1/camera-logins');
  expect(sftp.fingerprint).toBe(login.sftp.fingerprint);
  let shown = '';
  const hostVerifier = (key: Buffer) =>
    Boolean((shown = Buffer.from(sha256Hex(key), 'hex').toString('base64')));
  await connected({ ...login, sftp }, { hostVerifier });
  expect(`SHA256:${shown}`).toBe(`${sftp.fingerprint}=`);

  // A clock that stands still keeps the wait from running out.
  const clock = jest.spyOn(performance, 'now').mockReturnValue(performance.now());
  try {
    for (let guess = 0; guess < 5; guess++) {
      await expect(connected({ ...login, sftp, password: `guess${guess}` })).rejects.toThrow();
    }
    await expect(connected({ ...login, sftp })).rejects.toThrow(/authentication/);
  } finally {
    clock.mockRestore();
  }
});

test('strangers are bounded in number and in time', async () => {
  const capacity = { sftpConnectionsPerAddress: 12, headersMs: 1500 };
  await market.restart({ rateLimit: true, capacity });
  const { sftp } = await market.read(pia, '/v1/camera-logins');
  const greetings = Array.from({ length: 13 }, async () => {
    const socket = connect(sftp.port, '127.0.0.1');
    const [first] = await once(socket, 'data');
    await once(socket.resume(), 'close');
    return String(first);
  });
  expect(await Promise.all(greetings)).toContainEqual(expect.stringContaining('limit is 12'));
});
