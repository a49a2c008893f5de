import { setImmediate as tick } from 'node:timers/promises';
import { LedgerError } from '../../network/ledger';
import type { Fact } from '../../protocol/batch';
import { FeedTurns } from './feed-turns';

const BUSY_ROUNDS = 200;

/**
 * Three quick gateways that publish without a break, and a slow one with one batch to commit. Time
 * is counted in turns of the event loop. Gives the number of commits that came before the slow one's.
 */
async function commitsBeforeTheSlowOne(areEventsDelivered: boolean): Promise<number> {
  const gateways: FeedTurns[] = [];
  let counter = 0;

  function gateway(latency: number) {
    const turns = new FeedTurns(async (items) => {
      const read = counter;
      for (let step = 0; step < latency; step++) await tick();
      if (items.includes('photo')) {
        if (counter !== read) throw new LedgerError('conflict', 'the counter has moved');
        counter += 1;
      }
      const facts = items.flatMap((item) =>
        typeof item === 'string' ? [] : [{ ...item, type: item.step } as Fact],
      );
      if (areEventsDelivered) for (const each of gateways) each.observe(facts);
      return items.map((value) => ({ ok: true, value }));
    }, 60_000);
    gateways.push(turns);

    return async function publish() {
      for (;;) {
        await turns.ready();
        const answers = await turns.apply(['photo']).catch(() => undefined);
        if (answers) return expect(answers).toEqual([{ ok: true, value: 'photo' }]);
      }
    };
  }

  const busy = [2, 2, 3].map(gateway).map(async (publish) => {
    while (counter < BUSY_ROUNDS) await publish();
  });
  await gateway(7)();
  const before = counter - 1;
  await Promise.all(busy);
  return before;
}

test('retrying at once starves a slow gateway for as long as the others publish', async () => {
  expect(await commitsBeforeTheSlowOne(false)).toBeGreaterThanOrEqual(BUSY_ROUNDS);
});

test('taking turns lets it in', async () => {
  expect(await commitsBeforeTheSlowOne(true)).toBeLessThan(20);
});

test('a gateway that dies in the queue loses its turn', async () => {
  jest.useFakeTimers();
  try {
    const turns = new FeedTurns(async () => [], 2000);
    turns.observe([{ type: 'feed.turn', gateway: 'dead', waiting: true }]);
    const ready = jest.fn();
    void turns.ready().then(ready);
    await jest.advanceTimersByTimeAsync(1999);
    expect(ready).not.toHaveBeenCalled();
    await jest.advanceTimersByTimeAsync(1);
    expect(ready).toHaveBeenCalled();
  } finally {
    jest.useRealTimers();
  }
});
