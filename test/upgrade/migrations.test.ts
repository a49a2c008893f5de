import { clients } from '../../chaincode/clients/definition';
import { defineMigration, type Migration } from '../../chaincode/runtime/definition';
import { defineTable } from '../../chaincode/runtime/table';
import { isCurrent, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { LIMITS, MIB } from '../../protocol/limits';
import { MemoryPeer } from '../history/memory-peer';
import { Recorder } from '../history/recorder';

const notes = defineTable<number>('clients', 'note', 32);
const total = defineTable<number>('clients', 'total', 32);
const ownMigrations = clients.migrations;
afterEach(() => void (clients.migrations = ownMigrations));

/** Upgrades a channel of these rows, so many to a page, and gives its rows and the pages' count. */
async function upgrade(migrations: Migration[], before: Record<string, number>, rows: number) {
  clients.migrations = migrations;
  const peer = new MemoryPeer();
  const state = peer.state.clients;
  for (const [key, value] of Object.entries({ ...before, market: { format: 1 } })) {
    state.set(key, JSON.stringify(value));
  }
  const { operator, transactions } = new Recorder(peer);
  const call = JSON.stringify({ to: STATE_FORMAT, rows });
  while (!isCurrent(JSON.parse(state.get('market')!))) {
    await operator.submit('clients', 'Upgrade', [call]);
  }
  state.delete('market');
  const after = Object.fromEntries([...state].map(([key, json]) => [key, JSON.parse(json)]));
  return { after, pages: transactions.length };
}

test.each([1, 2, 3, 500])(
  'with %i to a page, each row is visited once and in turn',
  async (rows) => {
    const seen: string[][] = [];
    const { after } = await upgrade(
      [
        defineMigration(notes, async (value, parts, { state }) => {
          seen.push(parts);
          state.put(notes.at(...parts), value * 10);
          state.put(total.at(), ((await state.get(total.at())) ?? 0) + value);
        }),
        defineMigration(total, (sum, _, { state }) => state.put(total.at(), sum + 100)),
      ],
      { 'note|a|1': 1, 'note|a|2': 2, 'note|b|1': 3, 'notes|a': 4 },
      rows,
    );
    expect(seen.map(String)).toEqual(['a,1', 'a,2', 'b,1']);
    expect(after).toEqual({
      'note|a|1': 10,
      'note|a|2': 20,
      'note|b|1': 30,
      'notes|a': 4,
      total: 106,
    });
  },
);

test.each([1, 500])('with %i to a page, a visit sees what earlier ones did', async (rows) => {
  const seen: number[] = [];
  const migration = defineMigration(notes, (value, [name], { state }) => {
    seen.push(value);
    if (name !== 'a') return;
    state.delete(notes.at('b'));
    state.put(notes.at('c'), 30);
  });
  await upgrade([migration], { 'note|a': 1, 'note|b': 2, 'note|c': 3 }, rows);
  expect(seen).toEqual([1, 30]);
});

test('a page ends early once it has written much', async () => {
  const large = defineTable<string>('clients', 'large', MIB);
  const migration = defineMigration(notes, (_, parts, { state }) =>
    state.put(large.at(...parts), 'x'.repeat(LIMITS.messageBytes / 7)),
  );
  const before = Object.fromEntries([...'abcde'].map((name) => [`note|${name}`, 0]));
  const { after, pages } = await upgrade([migration], before, 500);
  expect([Object.keys(after).length, pages]).toEqual([10, 3]);
});
