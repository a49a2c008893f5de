import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import type { Asset } from '../../protocol/asset';
import { useStreams } from './event-source';
import { type Described, described, type ModelFilter, modelFilter } from './filter-model';
import { type Json, type Market, success, type User } from './http';

type Move = { type: 'publish' | 'correct' | 'kill'; pick: number; to: Described };

const move: fc.Arbitrary<Move> = fc.record({
  type: fc.constantFrom('publish', 'publish', 'correct', 'correct', 'kill'),
  pick: fc.nat(),
  to: described,
});

const reader = fc.record({
  filter: modelFilter,
  limit: fc.integer({ min: 1, max: 7 }),
  /** How many entries it keeps of each page or connection before it is cut off. */
  cuts: fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 4 }),
});

/** Each answer that made a version, in the order in which they were made. */
function plainScan(history: Asset[], filter: ModelFilter): Asset[] {
  return history.filter((asset, index) =>
    history.slice(0, index + 1).some((then) => then.id === asset.id && filter.holds(then)),
  );
}

export function feedProperty(at: (gateway: number) => Market, numRuns: number): void {
  const listen = useStreams();

  async function makeHistory(pia: User, moves: Move[]): Promise<Asset[]> {
    const history: Asset[] = [];
    const living = new Map<string, number>();
    for (const [index, { type, pick, to }] of moves.entries()) {
      const id = [...living.keys()][pick % living.size];
      const path = `/v1/assets/${id}`;
      const { prices, ...text } = to;
      const asset: Asset =
        type === 'publish' || id === undefined
          ? await at(index).publish(pia, { ...text, ...prices })
          : await success(
              type === 'kill'
                ? at(index).post(pia, `${path}/kill`, { reason: 'Staged' })
                : at(index).call('PATCH', path, { token: pia.token, json: to }),
            );
      if (asset.version !== living.get(asset.id)) history.push(asset);
      if (asset.status === 'killed') living.delete(asset.id);
      else living.set(asset.id, asset.version);
    }
    return history;
  }

  async function byPages(user: User, path: string, start: number, limit: number, cuts: number[]) {
    const got: Json[] = [];
    for (let turn = 0, after = start, more = true; more; turn++) {
      const page = await at(turn).read(user, `${path}&after=${after}&limit=${limit}`);
      expect(page.items.length).toBeLessThanOrEqual(limit);
      const kept = page.items.slice(0, cuts[turn % cuts.length]);
      got.push(...kept);
      const isCut = kept.length < page.items.length;
      [after, more] = isCut ? [kept.at(-1).cursor, true] : [page.cursor, page.more];
    }
    return got;
  }

  async function byStreams(user: User, path: string, start: number, last: string, cuts: number[]) {
    const got: Json[] = [];
    for (let turn = 0; got.at(-1)?.asset.title !== last; turn++) {
      const stream = await listen(at(turn), user, `${path}&after=${start}`, got.at(-1)?.cursor);
      for (let count = 1; count <= cuts[turn % cuts.length]!; count++) {
        got.push((await stream.received(count))[count - 1]);
        if (got.at(-1).asset.title === last) break;
      }
      stream.close();
    }
    return got;
  }

  test('for any history, filter, page size and interruptions, a reader gets the plain scan', async () => {
    const pia = await at(0).register('photographer');
    await success(at(0).post(at(0).admin, '/v1/topics', { name: 'sport/football' }));
    const seen = { delivered: 0, withheld: 0, onlyAsEarlier: 0 };
    const readers = fc.array(reader, { minLength: 6, maxLength: 6 });
    const moves = fc.array(move, { minLength: 8, maxLength: 16 });

    const property = fc.asyncProperty(moves, readers, async (moves, readers) => {
      const { cursor: start } = await at(0).read(pia, '/v1/feed?after=latest');
      // One last photo matches every filter, and so tells a live reader that it has had all.
      const last = `end${randomUUID().slice(0, 8)}`;
      const pathOf = (text: string) => `/v1/feed?filter=${encodeURIComponent(text)}`;
      const live = readers.map(({ filter, cuts }) =>
        byStreams(pia, pathOf(`${filter.text} OR ${last}`), start, last, cuts),
      );
      // Awaited below, unless something else fails first.
      Promise.all(live).catch(() => undefined);
      const history = await makeHistory(pia, moves);
      const paged = await Promise.all(
        readers.map(({ filter, limit, cuts }) =>
          byPages(pia, pathOf(filter.text), start, limit, cuts),
        ),
      );
      await at(0).publish(pia, { title: last });
      const streamed = await Promise.all(live);

      readers.forEach(({ filter }, index) => {
        const scan = plainScan(history, filter);
        const expected = scan.map((asset) => ({
          cursor: start + 1 + history.indexOf(asset),
          asset,
        }));
        expect(paged[index]).toMatchObject(expected);
        expect(streamed[index]!.slice(0, -1)).toEqual(paged[index]);
        seen.delivered += scan.length;
        seen.withheld += history.length - scan.length;
        seen.onlyAsEarlier += scan.filter((asset) => !filter.holds(asset)).length;
      });
    });
    await fc.assert(property, { seed: 20261225, numRuns, endOnFailure: true });
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(numRuns);
  });
}
