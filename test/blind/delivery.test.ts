import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { type BlindSystem, startBlindSystem } from '../support/blind-system';
import { described, modelFilter, TOPICS } from '../support/filter-model';

const SEED = 20261227;

let system: BlindSystem;
beforeEach(async () => void (system = await startBlindSystem()));
afterEach(() => system.close());

test('three running brokers deliver exactly what plain matching does, and all of it opens', async () => {
  await system.authority.addTopics(TOPICS);
  const pia = await system.publisher('pia');
  const subscribers = [];
  for (const filter of fc.sample(modelFilter, { seed: SEED, numRuns: 24 })) {
    // Every match has an editorial price, which keeps a filter of NOTs alone from being refused.
    const text = `editorial <= 30 AND ${filter.text}`;
    subscribers.push({ filter, ...(await system.subscriber(text)) });
  }
  await system.nextEpoch();

  const assets = fc.sample(described, { seed: SEED, numRuns: 10 });
  const ids = [];
  for (const { caption, topics, prices, takenAt } of assets) {
    const { editorial, commercial } = prices;
    const listing = {
      topics,
      editorial,
      commercial: commercial ?? undefined,
      takenAt: takenAt ?? undefined,
    };
    ids.push((await pia.publish(caption!, listing)).id);
  }
  await system.settled();

  const counts = new Set<number>();
  for (const { filter, read } of subscribers) {
    const [, ...events] = await read();
    const due = ids.filter((_, index) => filter.holds(assets[index]!));
    const got = events.map((event) => (event.type === 'publication' ? event.asset.id : event));
    expect({ filter: filter.text, got }).toEqual({ filter: filter.text, got: due });
    counts.add(due.length);
  }
  expect(counts.size).toBeGreaterThan(5);
}, 180_000);

test('a reader removes what a killed one left long ago, and nothing that may be in use', async () => {
  const [pia, desk] = [await system.publisher('pia'), await system.subscriber('goal')];
  await system.nextEpoch();
  await pia.publish('goal');
  await system.settled();
  const scratch = join(desk.party.folder, 'scratch');
  mkdirSync(scratch);
  for (const name of ['.old.part', 'recent']) writeFileSync(join(scratch, name), 'ciphertext');
  utimesSync(join(scratch, '.old.part'), 0, 0);

  expect(await desk.captions()).toEqual(['goal']);
  expect(readdirSync(scratch)).toEqual(['recent']);
});
