import fc from 'fast-check';
import Database from 'libsql';
import { StateTable } from './state-table';

test('reads and writes of any number of keys do what a map does, on each channel apart', () => {
  const key = fc
    .tuple(fc.constantFrom('k', 'é|', 'a\0'), fc.nat(40))
    .map((parts) => parts.join(''));
  const write = fc.record({
    channel: fc.constantFrom('trades', 'photos'),
    values: fc.array(fc.tuple(key, fc.constantFrom('', 'x', 'y', 'z')), {
      maxLength: 150,
      size: 'max',
    }),
    asked: fc.array(key, { maxLength: 100, size: 'max' }),
  });
  fc.assert(
    fc.property(fc.array(write, { maxLength: 6 }), (writes) => {
      const database = new Database(':memory:');
      database.exec(
        'CREATE TABLE state (channel TEXT, key BLOB, value BLOB, PRIMARY KEY (channel, key))',
      );
      const table = new StateTable(database);
      const models = { trades: new Map(), photos: new Map() };
      for (const { channel, values, asked } of writes) {
        table.write(channel, new Map(values.map(([name, text]) => [name, Buffer.from(text)])));
        for (const [name, text] of values) models[channel].set(name, text || undefined);
        expect(
          table
            .reader(channel)
            .getAll(asked)
            .map((bytes) => bytes?.toString()),
        ).toEqual(asked.map((name) => models[channel].get(name)));
      }
      database.close();
    }),
    { seed: 8, numRuns: 40 },
  );
});
