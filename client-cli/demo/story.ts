import { randomUUID } from 'node:crypto';
import { extname, join } from 'node:path';
import type { Asset, FeedEntry, FeedPage, Notice, StatementRow, Wallet } from '../../client';
import { EXIT } from '../shared/exit';
import { print } from '../terminal/output';
import { type Sandbox, stepFailed } from './sandbox';

const PRICE = 50;
const FEE = 5;
const MINTED = 500;
const PIA = ['--profile', 'pia'];
const ADMIN = ['--token-file', join('market', 'admin.token')];

function chapter(text: string): void {
  print('', { text, style: 'strong' });
}

/** `folder` is as the commands are given it. */
export async function tellStory(sandbox: Sandbox, folder: string): Promise<void> {
  chapter('1. A market opens, on a throw-away ledger. It keeps 10% of each sale.');
  await sandbox.serve();
  await sandbox.show(['admin', 'fee', '10%', ...ADMIN]);

  chapter(
    '2. Pia, a photographer, and the Daily, a newspaper, each get an account. The Daily subscribes.',
  );
  await sandbox.show(['register', 'pia', '--role', 'photographer', '--no-password']);
  await sandbox.show(['register', 'daily', '--role', 'customer', '--no-password']);
  await sandbox.show(['subscribe', 'wildlife', '--topic', 'nature', '--filter', 'editorial < 100']);

  chapter('3. Pia files her pictures. Captions and credits are read from the files.');
  const prices = ['--editorial', String(PRICE), '--commercial', '200', '--exclusive', '2000'];
  const filing = ['publish', folder, '--topic', 'nature', ...prices, ...PIA];
  await sandbox.show(filing, [EXIT.done, EXIT.refused]);

  chapter('4. The Daily was away, and has missed nothing: its feed is a query on the ledger.');
  const reading = ['feed', 'wildlife', '--limit', '3'];
  const [first] = await sandbox.query<FeedEntry>([...reading, '--peek']);
  if (!first) throw stepFailed('none of the files could be published.');
  await sandbox.show(['subscriptions']);
  await sandbox.show(reading);
  const { asset } = first;

  chapter('5. Any HTTP client sees the same feed.');
  await readOverHttp(sandbox, asset);

  chapter('6. Without a licence there is no original, and without coins no licence.');
  const copy = `bought${extname(asset.fileName)}`;
  const order = ['buy', asset.id, '--licence', 'editorial', '--yes', '--max-price', String(PRICE)];
  await sandbox.show(['download', asset.id, '--output', copy], [EXIT.refused]);
  await sandbox.show(order, [EXIT.refused]);

  chapter("7. The Daily's bank transfer arrives, and the admin mints its coins.");
  await sandbox.show([
    'admin',
    'mint',
    'daily',
    String(MINTED),
    '--reference',
    'BANK-0001',
    ...ADMIN,
  ]);

  chapter('8. The Daily buys. Coins and licence change hands in one transaction.');
  await sandbox.show([...order, '--reference', 'front page', '--output', copy]);
  await sandbox.show(['verify', copy]);

  chapter('9. Ordering it again costs nothing, and the books add up.');
  await sandbox.show(order);
  await sandbox.show(['licences']);
  await checkWallet(sandbox, [], MINTED - PRICE);
  await checkWallet(sandbox, PIA, PRICE - FEE);

  await correctAndKill(sandbox, asset, copy);

  chapter('12. Each statement adds up to its wallet.');
  await checkStatement(sandbox, [], MINTED);
  await checkStatement(sandbox, PIA, 0);
}

async function correctAndKill(sandbox: Sandbox, { id }: Asset, copy: string): Promise<void> {
  chapter('10. Pia corrects her caption. That is a new version, and the Daily is told.');
  const caption = ['--caption', 'Taken on Tuesday, and not on Monday as first filed.'];
  await sandbox.show(['correct', id, ...caption, '--reason', 'Wrong day', ...PIA]);
  await sandbox.show(['notices']);
  const { cursor } = await expectNotice(sandbox, 'corrected', 0);

  chapter('11. Pia kills the picture. The Daily is told, loses the original and is refunded.');
  await sandbox.show(['kill', id, '--reason', 'The scene was staged', '--yes', ...PIA]);
  await sandbox.show(['notices', '--after', String(cursor)]);
  await expectNotice(sandbox, 'killed', cursor);
  await sandbox.show(['download', id, '--output', copy, '--force'], [EXIT.refused]);
  await checkWallet(sandbox, [], MINTED);
  await checkWallet(sandbox, PIA, 0);
}

async function expectNotice(
  sandbox: Sandbox,
  type: Notice['type'],
  after: number,
): Promise<Notice> {
  const [notice] = await sandbox.query<Notice>(['notices', '--after', String(after)]);
  if (notice?.type !== type) throw stepFailed(`the Daily was not told that it was ${type}.`);
  return notice;
}

async function checkStatement(sandbox: Sandbox, who: string[], expected: number): Promise<void> {
  await sandbox.show(['statement', ...who]);
  const rows = await sandbox.query<StatementRow>(['statement', ...who]);
  const total = rows.reduce((sum, row) => sum + row.net, 0);
  if (total !== expected) throw stepFailed(`that statement should add up to ${expected} coins.`);
}

async function readOverHttp(sandbox: Sandbox, expected: Asset): Promise<void> {
  const call = async <T>(path: string, init: RequestInit): Promise<T> => {
    print({ text: `${init.method ?? 'GET'} ${sandbox.url}${path}`, style: 'faint' });
    const reply = await fetch(sandbox.url + path, { ...init, signal: sandbox.signal });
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

async function checkWallet(sandbox: Sandbox, who: string[], expected: number): Promise<void> {
  await sandbox.show(['wallet', ...who]);
  const [wallet] = await sandbox.query<Wallet>(['wallet', ...who]);
  if (wallet?.balance !== expected) throw stepFailed(`that wallet should hold ${expected} coins.`);
}
