import { getEventListeners } from 'node:events';
import { endings, read, useScriptedLedgers, write } from '../../test/support/scripted-ledger';
import type { EventPosition, LedgerEvent } from '../ledger';

const { open } = useScriptedLedgers();

async function openWithEvents(dir?: string) {
  const opened = await open({ dir });
  return {
    ...opened,
    emit: (payload: string) =>
      opened.submit((stub) => stub.setEvent('facts', Buffer.from(payload))),
    follow: (from: EventPosition, signal = new AbortController().signal) =>
      opened.ledger.events('trades', from, signal),
  };
}

async function payloads(events: AsyncIterable<LedgerEvent>, count = Infinity) {
  const seen: string[] = [];
  for await (const { payload } of events) if (seen.push(payload) === count) break;
  return seen;
}

test("a transaction's last event is its only one", async () => {
  const { submit, follow } = await openWithEvents();
  const { block, transaction } = await submit((stub) => {
    stub.setEvent('first', Buffer.from('1'));
    stub.setEvent('last', Buffer.from('é\0'));
  });
  const { value } = await follow({ block: 0 })[Symbol.asyncIterator]().next();
  expect(value).toEqual({ block, transaction, name: 'last', payload: 'é\0' });
});

test('invalid transactions, silent ones and other channels give no event', async () => {
  const { submit, put, emit, follow } = await openWithEvents();
  const claim = (name: string) =>
    submit(async (stub) => {
      await write(stub, 'owner', name + (await read(stub, 'owner')));
      stub.setEvent('claimed', Buffer.from(name));
    });
  expect(await endings(claim('a'), claim('b'))).toEqual(['ok', 'conflict']);
  await put({ quiet: 'x' });
  await submit((stub) => stub.setEvent('other', Buffer.from('other')), 'photos');
  await emit('end');
  expect(await payloads(follow({ block: 0 }), 2)).toEqual(['a', 'end']);
});

test('a stream starts at a block, or just after a transaction in it, also after reopening', async () => {
  const first = await openWithEvents();
  await first.emit('a');
  const [b, c] = await Promise.all([first.emit('b'), first.emit('c')]);
  await first.emit('d');
  await first.ledger.close();

  const { follow } = await openWithEvents(first.dir);
  expect(await payloads(follow({ block: b.block }), 3)).toEqual(['b', 'c', 'd']);
  expect(await payloads(follow(b), 2)).toEqual(['c', 'd']);
  expect(await payloads(follow(c), 1)).toEqual(['d']);
  expect(await payloads(follow({ block: b.block, transaction: 'unknown' }), 1)).toEqual(['d']);
});

test("'next' is fixed when the stream is asked for, and a future block is waited for", async () => {
  const { emit, follow } = await openWithEvents();
  await emit('old');
  const next = follow('next');
  const future = payloads(follow({ block: 3 }), 1);
  await emit('second');
  await emit('third');
  expect(await payloads(next, 2)).toEqual(['second', 'third']);
  expect(await future).toEqual(['third']);
});

test('a reader misses nothing between the stored events and the live ones', async () => {
  const { emit, follow } = await openWithEvents();
  const all = Array.from({ length: 150 }, (_, index) => String(index));
  await Promise.all(all.slice(0, 100).map(emit));
  const seen: string[] = [];
  for await (const { payload } of follow({ block: 0 })) {
    if (seen.push(payload) === all.length) break;
    if (seen.length % 2 === 0 && seen.length <= 100) await emit(all[99 + seen.length / 2]);
  }
  expect(seen).toEqual(all);
});

test('a waiting stream ends when it is aborted or the ledger closes', async () => {
  const { follow, ledger } = await openWithEvents();
  const [aborted, kept] = [new AbortController(), new AbortController()];
  const untilAbort = payloads(follow('next', aborted.signal));
  const untilClose = payloads(follow('next', kept.signal));
  aborted.abort();
  expect(await untilAbort).toEqual([]);
  await ledger.close();
  expect(await untilClose).toEqual([]);
  expect(getEventListeners(kept.signal, 'abort')).toEqual([]);
});
