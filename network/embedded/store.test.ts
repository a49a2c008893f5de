import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { endings, scripted, useScriptedLedgers, write } from '../../test/support/scripted-ledger';
import { type Block, encodeTransaction, hashBlock, NO_HASH } from './block';
import { FORMAT_VERSION } from './database';

const { open, newDir } = useScriptedLedgers();

const rehash = (block: Block) => hashBlock(block, block.transactions.map(encodeTransaction));
const setupError = (text: string) => ({
  name: 'SetupError',
  message: expect.stringContaining(text),
});

test('a block holds all that its transactions were and did', async () => {
  const { ledger } = await open();
  const args = scripted(async (stub) => {
    await write(stub, 'a\0é', 'value');
    await stub.deleteState('gone');
    stub.setEvent('facts', Buffer.from('[]'));
    return stub.getDateTimestamp().getTime();
  });
  const { transaction, result } = await ledger.asOperator().submit('admin', 'Run', args);

  const block = (await ledger.block('admin', 1))!;
  expect(block.transactions).toEqual([
    {
      id: transaction,
      timeMs: Number(result),
      creator: 'admin',
      name: 'Run',
      args,
      result,
      writes: new Map([
        ['a\0é', Buffer.from('value')],
        ['gone', Buffer.alloc(0)],
      ]),
      event: { name: 'facts', payload: Buffer.from('[]') },
      validity: 'VALID',
    },
  ]);

  const changes = {
    id: 'other',
    timeMs: 1,
    creator: 'client',
    name: 'Other',
    args: [...args, ''],
    result: '',
    writes: new Map(),
    event: undefined,
    validity: 'MVCC_READ_CONFLICT',
  };
  expect(rehash(block)).toEqual(block.hash);
  for (const [field, value] of Object.entries(changes)) {
    const transactions = [{ ...block.transactions[0], [field]: value }];
    expect(rehash({ ...block, transactions })).not.toEqual(block.hash);
  }
});

test('state and the chain of hashes carry on after reopening', async () => {
  const first = await open();
  await first.put({ a: '1' });
  await first.ledger.close();

  const { put, get, ledger } = await open({ dir: first.dir });
  expect(await get('a')).toBe('1');
  expect((await put({ a: '2' })).block).toBe(2);
  const [one, two] = [(await ledger.block('trades', 1))!, (await ledger.block('trades', 2))!];
  expect([one.previousHash, two.previousHash]).toEqual([NO_HASH, one.hash]);
  expect(rehash({ ...two, previousHash: NO_HASH })).not.toEqual(two.hash);
});

test('closing finishes what is in flight and refuses what comes later', async () => {
  const { put, get, ledger, dir } = await open();
  const inFlight = put({ a: '1' });
  const closing = ledger.close();
  expect(await endings(inFlight, put({ b: '1' }), get('a'))).toEqual([
    'ok',
    'unavailable',
    'unavailable',
  ]);
  await closing;
  expect(await (await open({ dir })).get('a')).toBe('1');
});

test('a folder that is open cannot be opened again', async () => {
  const { dir, put } = await open();
  await expect(open({ dir })).rejects.toMatchObject(setupError(`${dir} is in use`));
  expect((await put({ a: '1' })).block).toBe(1);
});

test('the folder and its files are private', async () => {
  const { dir, put } = await open();
  await put({ a: '1' });
  const mode = (path: string) => statSync(path).mode & 0o777;
  expect(mode(dir)).toBe(0o700);
  expect(new Set(readdirSync(dir).map((name) => mode(join(dir, name))))).toEqual(new Set([0o600]));
});

test('data from a newer version is refused, and the folder is left free', async () => {
  const { dir, ledger } = await open();
  await ledger.close();
  const database = new Database(join(dir, 'ledger.db'));
  database.exec(`PRAGMA user_version = ${FORMAT_VERSION + 1}`);
  await expect(open({ dir })).rejects.toMatchObject(setupError('newer version'));

  database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  database.close();
  expect(await (await open({ dir })).get('a')).toBe('');
});

test('a damaged database, or a file in place of the folder, is named', async () => {
  const [damaged, file] = [newDir(), newDir()];
  mkdirSync(damaged);
  writeFileSync(join(damaged, 'ledger.db'), 'not a database'.repeat(100));
  writeFileSync(file, '');
  for (const dir of [damaged, file]) {
    await expect(open({ dir })).rejects.toMatchObject(
      setupError(`Cannot open the ledger in ${dir}`),
    );
  }
});
