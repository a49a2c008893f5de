import { randomBytes } from 'node:crypto';
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NO_TEXT } from '../protocol/asset';
import { sha256Hex } from '../protocol/hashing';
import { LIMITS } from '../protocol/limits';
import {
  type Answer,
  assetOf,
  closeMocks,
  cutOff,
  json,
  mockGateway,
} from '../test/support/mock-gateway';
import { Client, createToken, DamagedDownloadError, UnreachableError } from '.';

const bytes = randomBytes(300_000);
const asset = assetOf(bytes);
const clientOf = (...gateways: string[]) => new Client({ gateways, token: createToken('pia') });
const serving =
  (body: Buffer): Answer =>
  (response) =>
    response.end(body);

let folder: string;
let path: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'hps-files-'));
  path = join(folder, 'goal.jpg');
});
afterEach(async () => {
  await closeMocks();
  rmSync(folder, { recursive: true });
});

describe('a download', () => {
  const half: Answer = (response) =>
    response
      .writeHead(200, { 'content-length': bytes.length })
      .write(bytes.subarray(0, 1000), () => response.destroy());
  const faults: [string, Answer, unknown][] = [
    ['other bytes', serving(randomBytes(bytes.length)), DamagedDownloadError],
    ['too many bytes', serving(Buffer.concat([bytes, bytes])), DamagedDownloadError],
    ['a cut connection', half, UnreachableError],
  ];

  test.each(faults)('with %s leaves nothing behind', async (_, answer, kind) => {
    const gateway = await mockGateway([answer]);
    await expect(clientOf(gateway.url).download(asset, path)).rejects.toBeInstanceOf(kind);
    expect(readdirSync(folder)).toEqual([]);
  });

  test.each(faults)('with %s is taken from the next gateway', async (_, answer) => {
    const [bad, good] = [await mockGateway([answer]), await mockGateway([serving(bytes)])];
    await clientOf(bad.url, good.url).download(asset, path);
    expect(readFileSync(path).equals(bytes)).toBe(true);
    expect(readdirSync(folder)).toEqual(['goal.jpg']);
  });

  test('spares a file that appears meanwhile, unless told to overwrite', async () => {
    const gateway = await mockGateway([
      (response) => {
        writeFileSync(path, 'mine');
        response.end(bytes);
      },
    ]);
    const client = clientOf(gateway.url);

    await expect(client.download(asset, path)).rejects.toMatchObject({ code: 'EEXIST' });
    expect(readFileSync(path, 'utf8')).toBe('mine');

    await client.download(asset, path, { overwrite: true });
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });

  test('that is damaged never replaces a file', async () => {
    writeFileSync(path, 'mine');
    const gateway = await mockGateway([serving(Buffer.from('junk'))]);
    await expect(
      clientOf(gateway.url).download(asset, path, { overwrite: true }),
    ).rejects.toThrow();
    expect(readFileSync(path, 'utf8')).toBe('mine');
  });
});

describe('publishing', () => {
  const listing = { topics: [' Sport'], editorial: 50, title: 'Given' };
  const { kind, sha256, format, width, height } = asset;
  const file = { kind, sha256, bytes: bytes.length, format, width, height };
  const text = { ...NO_TEXT, title: 'Read', caption: 'Read' };
  const uploaded = json({ file, text, warnings: ['GPS'] }, 201);

  test('sends the whole file again if a cut left nothing, then signs what was given and read', async () => {
    writeFileSync(path, bytes);
    const gateway = await mockGateway([cutOff, uploaded, json(asset, 201)]);

    const result = await clientOf(gateway.url).publish(path, listing);

    expect(result).toEqual({ created: true, asset, warnings: ['GPS'] });
    expect(gateway.received[1].body.includes(bytes)).toBe(true);
    expect(gateway.signed()).toMatchObject([
      {
        input: { sha256, topics: ['sport'], title: 'Given', caption: 'Read', fileName: 'goal.jpg' },
      },
    ]);
  });

  test('never signs a hash other than that of the file', async () => {
    writeFileSync(path, 'something else');
    const gateway = await mockGateway([uploaded]);
    await expect(clientOf(gateway.url).publish(path, listing)).rejects.toThrow('other bytes');
    expect(gateway.signed()).toEqual([]);
  });

  test('sends a file of many chunks intact, though they share a buffer', async () => {
    const large = randomBytes(20_000_000);
    writeFileSync(path, large);
    const facts = { ...file, sha256: sha256Hex(large), bytes: large.length };
    const gateway = await mockGateway([json({ file: facts, text, warnings: [] }, 201)]);

    await clientOf(gateway.url).filing.stage(path, listing);

    expect(gateway.received[0].body.includes(large)).toBe(true);
  });

  test('sends a body of a known length, with any file name and credit', async () => {
    writeFileSync(path, bytes);
    const gateway = await mockGateway([uploaded]);
    const given = { fileName: 'mål "1–0" 100%.jpg', credit: 'Åsa "Ö" 写真' };

    await clientOf(gateway.url).filing.stage(path, { ...listing, ...given });

    const [{ body, headers }] = gateway.received;
    expect(headers['content-length']).toBe(String(body.length));
    const pairs = String(headers['upload-metadata'])
      .split(',')
      .map((pair) => pair.split(' '));
    const sent = Object.fromEntries(
      pairs.map(([name, value]) => [name, Buffer.from(value, 'base64').toString()]),
    );
    expect({ fileName: sent.filename, credit: sent.credit }).toEqual(given);
    expect(body.equals(bytes)).toBe(true);
  });

  test('with a known hash, refuses a gateway that received other bytes', async () => {
    writeFileSync(path, 'something else');
    const { filing } = clientOf((await mockGateway([uploaded])).url);
    const staging = filing.stage(path, listing, await filing.hash(path));
    await expect(staging).rejects.toThrow('other bytes');
  });

  test('with a known hash, takes a file that was saved again since', async () => {
    writeFileSync(path, 'a first export');
    const { filing } = clientOf((await mockGateway([uploaded])).url);
    const known = await filing.hash(path);
    writeFileSync(path, bytes);

    const { intent } = await filing.stage(path, listing, known);

    expect(intent).toMatchObject({ input: { sha256 } });
  });

  test('refuses a file over the limit without sending it', async () => {
    writeFileSync(path, '');
    truncateSync(path, LIMITS.uploadBytes + 1);
    const gateway = await mockGateway([uploaded]);
    await expect(clientOf(gateway.url).publish(path, listing)).rejects.toThrow('512 MiB');
    expect(gateway.received).toEqual([]);
  });
});
