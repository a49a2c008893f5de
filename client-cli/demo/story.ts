import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { extname, join } from 'node:path';
import type { Asset, FeedEntry, FeedPage, Notice, StatementRow, Wallet } from '../../client';
import { EXIT } from '../shared/exit';
import { print } from '../terminal/output';
import { type Stage, stepFailed } from './sandbox';

const PRICE = 50;
const FEE = 5;
const MINTED = 500;
const PIA = ['--profile', 'pia'];
const ADMIN = ['--token-file', join('market', 'admin.token')];

function chapter(text: string): void {
  print('', { text, style: 'strong' });
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** `folder` is as the commands are given it, and `files` are the full paths of what it holds. */
export async function tellStory(stage: Stage, folder: string, files: string[]): Promise<void> {
  chapter('1. A market opens, on a throw-away ledger. It keeps 10% of each sale.');
  await stage.serve();
  await stage.show(['admin', 'fee', '10%', ...ADMIN]);

  chapter(
    '2. Pia, a photographer, and the Daily, a newspaper, each get an account. The Daily subscribes.',
  );
  await stage.show(['register', 'pia', '--role', 'photographer', '--no-password']);
  await stage.show(['register', 'daily', '--role', 'customer', '--no-password']);
  await stage.show(['subscribe', 'wildlife', '--topic', 'nature', '--filter', 'editorial < 100']);

  chapter('3. Pia files her pictures. Captions and credits are read from the files.');
  const prices = ['--editorial', String(PRICE), '--commercial', '200', '--exclusive', '2000'];
  const filing = ['publish', folder, '--topic', 'nature', ...prices, ...PIA];
  await stage.show(filing, [EXIT.done, EXIT.refused]);

  chapter('4. The Daily was away, and has missed nothing: its feed is a query on the ledger.');
  const reading = ['feed', 'wildlife', '--limit', '3'];
  const [first] = await stage.query<FeedEntry>([...reading, '--peek']);
  if (!first) throw stepFailed('none of the files could be published.');
  await stage.show(['subscriptions']);
  await stage.show(reading);
  const { asset } = first;

  chapter('5. Any HTTP client sees the same feed.');
  await readOverHttp(stage, asset);

  chapter('6. Without a licence there is no original, and without coins no licence.');
  const copy = `bought${extname(asset.fileName)}`;
  const order = ['buy', asset.id, '--licence', 'editorial', '--yes', '--max-price', String(PRICE)];
  await stage.show(['download', asset.id, '--output', copy], [EXIT.refused]);
  await stage.show(order, [EXIT.refused]);

  chapter("7. The Daily's bank transfer arrives, and the admin mints its coins.");
  await stage.show([
    'admin',
    'mint',
    'daily',
    String(MINTED),
    '--reference',
    'BANK-0001',
    ...ADMIN,
  ]);

  chapter('8. The Daily buys. Coins and licence change hands in one transaction.');
  await stage.show([...order, '--reference', 'front page', '--output', copy]);
  await checkSameBytes(join(stage.folder, copy), files);

  chapter('9. Ordering it again costs nothing, and the books add up.');
  await stage.show(order);
  await stage.show(['licences']);
  await checkWallet(stage, [], MINTED - PRICE);
  await checkWallet(stage, PIA, PRICE - FEE);

  await correctAndKill(stage, asset, copy);

  chapter('12. Each statement adds up to its wallet.');
  await checkStatement(stage, [], MINTED);
  await checkStatement(stage, PIA, 0);
}

async function correctAndKill(stage: Stage, { id }: Asset, copy: string): Promise<void> {
  chapter('10. Pia corrects her caption. That is a new version, and the Daily is told.');
  const caption = ['--caption', 'Taken on Tuesday, and not on Monday as first filed.'];
  await stage.show(['correct', id, ...caption, '--reason', 'Wrong day', ...PIA]);
  await stage.show(['notices']);
  const { cursor } = await expectNotice(stage, 'corrected', 0);

  chapter('11. Pia kills the picture. The Daily is told, loses the original and is refunded.');
  await stage.show(['kill', id, '--reason', 'The scene was staged', '--yes', ...PIA]);
  await stage.show(['notices', '--after', String(cursor)]);
  await expectNotice(stage, 'killed', cursor);
  await stage.show(['download', id, '--output', copy, '--force'], [EXIT.refused]);
  await checkWallet(stage, [], MINTED);
  await checkWallet(stage, PIA, 0);
}

async function expectNotice(stage: Stage, type: Notice['type'], after: number): Promise<Notice> {
  const [notice] = await stage.query<Notice>(['notices', '--after', String(after)]);
  if (notice?.type !== type) throw stepFailed(`the Daily was not told that it was ${type}.`);
  return notice;
}

async function checkStatement(stage: Stage, who: string[], expected: number): Promise<void> {
  await stage.show(['statement', ...who]);
  const rows = await stage.query<StatementRow>(['statement', ...who]);
  const total = rows.reduce((sum, row) => sum + row.net, 0);
  if (total !== expected) throw stepFailed(`that statement should add up to ${expected} coins.`);
}

async function readOverHttp(stage: Stage, expected: Asset): Promise<void> {
  const call = async <T>(path: string, init: RequestInit): Promise<T> => {
    print({ text: `${init.method ?? 'GET'} ${stage.url}${path}`, style: 'faint' });
    const reply = await fetch(stage.url + path, { ...init, signal: stage.signal });
    if (!reply.ok) throw stepFailed(`${path} answered ${reply.status}: ${await reply.text()}`);
    return (await reply.json()) as T;
  };
  const { token } = await call<{ token: string }>('/v1/accounts', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'weekly', password: randomUUID(), role: 'customer' }),
  });
  print('The Weekly has registered with a password, and has a bearer token.');
  const { items } = await call<FeedPage>('/v1/feed?topic=nature&limit=1', {
    headers: { authorization: `Bearer ${token}` },
  });
  if (items[0]?.asset.id !== expected.id) throw stepFailed('HTTP gave another feed.');
  print(`Its first entry is ${expected.id} too.`);
}

async function checkSameBytes(copy: string, originals: string[]): Promise<void> {
  const bought = await sha256Of(copy);
  for (const original of originals) {
    if ((await sha256Of(original).catch(() => undefined)) !== bought) continue;
    print({ text: "The download is the very same bytes as Pia's file.", style: 'good' });
    return;
  }
  throw stepFailed('the download differs from the file that was published.');
}

async function checkWallet(stage: Stage, who: string[], expected: number): Promise<void> {
  await stage.show(['wallet', ...who]);
  const [wallet] = await stage.query<Wallet>(['wallet', ...who]);
  if (wallet?.balance !== expected) throw stepFailed(`that wallet should hold ${expected} coins.`);
}
