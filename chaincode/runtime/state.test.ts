import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { PeerCalls } from './peer-calls';
import { State } from './state';
import { defineTable } from './table';

const notes = defineTable<string>('photos', 'note', 16);

function stateOver(committed: Record<string, string>) {
  const stub = {
    getState: async (key: string) => Buffer.from(key in committed ? `"${committed[key]}"` : ''),
    async *getStateByRange(start: string, end: string) {
      for (const key of Object.keys(committed).sort()) {
        if (key >= start && key < end) yield { key, value: Buffer.from(`"${committed[key]}"`) };
      }
    },
    invokeChaincode: async () => ({ status: 500, message: 'it is down' }),
  };
  const state = new State('photos', new PeerCalls(stub as never, undefined));
  state.names = DEFAULT_CHANNEL_NAMES;
  return state;
}

async function valuesIn(state: State, range: ReturnType<typeof notes.range>) {
  const values = [];
  for await (const [, value] of state.scan(range)) values.push(value);
  return values;
}

test('a scan shows the writes of its own transaction, in key order', async () => {
  const state = stateOver({ 'note|a|2': 'old', 'note|a|4': 'gone', 'note|a|6': 'kept' });
  expect(await valuesIn(state, notes.range(['a']))).toEqual(['old', 'gone', 'kept']);
  state.put(notes.at('a', '7'), 'last');
  state.put(notes.at('a', '2'), 'new');
  state.put(notes.at('a', '1'), 'first');
  state.put(notes.at('ab', '1'), 'neighbour');
  state.delete(notes.at('a', '4'));
  expect(await valuesIn(state, notes.range(['a']))).toEqual(['first', 'new', 'kept', 'last']);
  expect(await state.get(notes.at('a', '4'))).toBeUndefined();
});

test('a range starts at the later of `from` and `after`, and may be empty', async () => {
  const state = stateOver({ 'note|1': 'one', 'note|2': 'two', 'note|3': 'three' });
  expect(await valuesIn(state, notes.range([], { from: '1', after: '2' }))).toEqual(['three']);
  expect(await valuesIn(state, notes.range([], { from: '3', after: '1' }))).toEqual(['three']);
  expect(await valuesIn(state, notes.range([], { from: '3', before: '2' }))).toEqual([]);
});

test('what Fabric would drop or deadlock on is an error', async () => {
  const state = stateOver({});
  const sale = defineTable('trades', 'sale', 16).at('x');
  const account = defineTable('clients', 'account', 16).at('x');
  await expect(state.get(sale)).rejects.toThrow('photos may not read from trades');
  expect(() => state.put(account, 1)).toThrow('photos may not write to clients');
  await expect(state.get(account)).rejects.toThrow('Cannot read clients: it is down');
});

test('sizes that could overfill a message are an error', () => {
  const state = stateOver({});
  state.put(notes.at('fits'), 'x'.repeat(14));
  expect(() => state.put(notes.at('over'), 'é'.repeat(8))).toThrow('18 bytes');
  expect(() => defineTable('photos', 'large', 96 * 1024).range([])).toThrow('too large to scan');
});
