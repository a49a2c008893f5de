import { pipelineTables, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { migrate, type MigrateOptions } from '../../operator/migrate/migrate';
import { type Ledger, LedgerError } from '../../network/ledger';
import { initMarket, MarketReader } from '../../network/market';
import type { FreshLedger } from '../conformance/market';
import { filesIn } from '../http/fixture';
import { freshEmbedded } from '../support/fresh-embedded';
import { fillMarket } from '../support/small-market';
import { useWorkshop } from './workshop';

// The target is an embedded ledger here, so that faults can be put at exact places.

jest.setTimeout(180_000);
const { path, serve, expectRefused } = useWorkshop();
let target: FreshLedger;
beforeEach(async () => void (target = await freshEmbedded(true)));
afterEach(() => target.close());

const moveWith = (
  faults: Partial<Ledger> = {},
  folder = 'data',
  more: Partial<MigrateOptions> = {},
) =>
  migrate(
    {
      dataDir: path(folder),
      toStore: path('files'),
      reusesStore: false,
      submitters: undefined,
      acceptLostOriginals: false,
      onProgress: () => undefined,
      ...more,
    },
    { ...target, ledger: { ...target.operator, ...faults } },
  );
const isOpen = async () =>
  Boolean(await new MarketReader(target.ledger).get(pipelineTables.clients.market.at()));

async function stoppedMarket(folder = 'data') {
  const old = await serve(folder);
  await fillMarket(old);
  await old.stop();
  return old;
}

test('a migration that is cut off after each of its transactions still ends whole', async () => {
  const { network } = await stoppedMarket();
  const submit: Ledger['submit'] = async (...call) => {
    await target.operator.submit(...call);
    throw new Error('Cut off');
  };
  let cuts = 0;
  while (!(await moveWith({ submit }).catch(({ message }) => expect(message).toBe('Cut off')))) {
    if (++cuts !== 2) continue;
    await expectRefused(['serve', '--port', '0'], /has moved to Fabric/);
    const opening = { names: target.names, submitters: ['a'], tokenFile: path('token') };
    await expect(initMarket(target.operator, opening)).rejects.toThrow('migration');
    const genesis = {
      network,
      names: target.names,
      submitters: ['a'],
      adminKey: `${'A'.repeat(43)}`,
    };
    await expect(
      target.operator.submit('clients', 'Init', [JSON.stringify(genesis)]),
    ).rejects.toThrow('Import has begun');
  }
  expect(cuts).toBe(5);
  expect(await moveWith()).toMatchObject({ network, originals: null });
});

test('a page whose answer was lost is not imported twice', async () => {
  await stoppedMarket();
  let calls = 0;
  const submit: Ledger['submit'] = async (...call) => {
    const commit = await target.operator.submit(...call);
    if (calls++ % 2 === 0) throw new LedgerError('unknown', 'No word');
    return commit;
  };
  await moveWith({ submit });
  expect(await isOpen()).toBe(true);
});

test('the market is not opened if one value has changed on the way', async () => {
  await stoppedMarket();
  const submit: Ledger['submit'] = (channel, name, [page]) =>
    target.operator.submit(channel, name, [page!.replace('"wallet|cal",{"coins":', '$&1')]);
  await expect(moveWith({ submit })).rejects.toThrow('differ in wallet|cal on trades');
  expect(await isOpen()).toBe(false);
});

test('a running market, and a ledger that has another, are refused and left as they are', async () => {
  const running = await serve('running');
  await expect(moveWith({}, 'running')).rejects.toThrow('is in use');
  await running.stop();
  await stoppedMarket();
  await moveWith();
  await expect(moveWith({}, 'running')).rejects.toThrow('already holds the market');
  await serve('running');
});

test("another market's store is refused and left as it is, unless it is to be reused", async () => {
  await stoppedMarket();
  const other = await serve('other', ['--store', path('files')]);
  await other.publish(await other.register('photographer'));
  await other.stop();
  const files = filesIn(path('files'));

  await expect(moveWith()).rejects.toThrow('--reuse-store');
  expect(filesIn(path('files'))).toEqual(files);
  expect(await isOpen()).toBe(false);
  await (await serve('data')).stop();

  await moveWith({}, 'data', { reusesStore: true });
  expect(await isOpen()).toBe(true);
});

test('a market that has moved cannot be brought to life a second time', async () => {
  await stoppedMarket();
  await moveWith();
  await expectRefused(['backup', 'copy'], /has moved to Fabric/);
  await target.close();
  target = await freshEmbedded(true);
  await expect(moveWith()).rejects.toThrow('to another network');
  expect(await isOpen()).toBe(false);
});

test('Import and Skip are for the operator alone, and Import takes only rows that belong', async () => {
  const source = { network: 'a'.repeat(20), format: 1, block: 1, hash: '0'.repeat(64) };
  const send = (rows: unknown[], by = target.operator, more = {}) =>
    by.submit('trades', 'Import', [JSON.stringify({ source, after: 0, rows, ...more })]);
  await expect(send([], target.ledger)).rejects.toThrow('Only an admin identity');
  await expect(target.ledger.submit('photos', 'Skip', ['{"to":5}'])).rejects.toThrow(
    'Only an admin',
  );
  await expect(target.operator.submit('photos', 'Skip', ['{"to":5}'])).rejects.toThrow('not open');
  await expect(send([['market', {}]])).rejects.toThrow('cannot import market');
  await expect(send([['account|cal', {}]])).rejects.toThrow('cannot import account');
  await expect(
    send([
      ['wallet|b', {}],
      ['wallet|a', {}],
    ]),
  ).rejects.toThrow('out of order');
  await expect(
    send([], target.operator, { source: { ...source, format: STATE_FORMAT + 1 } }),
  ).rejects.toThrow('format');
  await send([], target.operator, { open: { names: target.names, submitters: ['a'] } });
  await expect(send([['wallet|a', { coins: 1 }]])).rejects.toThrow('Import has ended');
});
