import { keyCounts } from '../../chaincode/clients/tables';
import { MarketReader } from './reader';

/** A ledger whose calls end when the test says so, with what it held when each began. */
function slowLedger() {
  const ledger = { version: 1, calls: [] as string[], pending: [] as ((fail?: Error) => void)[] };
  const reader = new MarketReader({
    catchUp: () => Promise.resolve(),
    evaluate(_channel, name, [input]) {
      ledger.calls.push(input!);
      const { version } = ledger;
      const answer = name === 'Read' ? JSON.parse(input!).map((key) => [key, version]) : version;
      return new Promise((resolve, reject) =>
        ledger.pending.push((fail) => (fail ? reject(fail) : resolve(JSON.stringify(answer)))),
      );
    },
  });
  const turn = () => new Promise(setImmediate);
  const finish = async (fail?: Error) => {
    await turn();
    for (const end of ledger.pending.splice(0)) end(fail);
    await turn();
  };
  return { ledger, reader, finish, turn };
}

test('reads that pile up share one call, which begins after they were asked for', async () => {
  const { ledger, reader, finish } = slowLedger();
  const early = [reader.get(keyCounts.at('a')), reader.get(keyCounts.at('b'))];
  ledger.version = 2;
  const late = ['a', 'c', 'a'].map((name) => reader.get(keyCounts.at(name)));
  const failed = Promise.allSettled(early);
  await finish(new Error('lost'));
  await finish();
  expect((await failed).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await Promise.all(late)).toEqual(['a', 'c', 'a'].map((name) => [`keys|${name}`, 2]));
  expect(ledger.calls).toHaveLength(3);
});

test('equal queries share a call, but never one that had already begun', async () => {
  const { ledger, reader, finish, turn } = slowLedger();
  const ask = () => reader.query('admin', 'Topics', {});
  const early = ask();
  await turn();
  ledger.version = 2;
  const late = [ask(), ask(), ask()];
  await finish();
  await finish();
  expect(await Promise.all([early, ...late])).toEqual([1, 2, 2, 2]);
  expect(ledger.calls).toHaveLength(2);
});
