import { LRUCache } from 'lru-cache';
import type { Channel } from '../../protocol/channels';
import { MIB } from '../../protocol/limits';
import { ENTRY_OVERHEAD_BYTES, type PastValue, type Replayed } from './replayed';

/** Far more than staleness has ever called for. It bounds the time that a forgery takes to fail. */
const MOST_VIEWS = 5000;

/** The histories of keys on channels that have been replayed to their end. */
export class Histories {
  private readonly cache = new LRUCache<string, PastValue[]>({
    maxSize: 8 * MIB,
    sizeCalculation: (values) =>
      values.reduce((sum, { json = '' }) => sum + json.length + ENTRY_OVERHEAD_BYTES, 0),
  });

  constructor(private readonly replayed: Replayed) {}

  of(channel: Channel, key: string): PastValue[] {
    const slot = `${channel} ${key}`;
    let values = this.cache.get(slot);
    if (!values) this.cache.set(slot, (values = this.replayed.history(channel, key)));
    return values;
  }
}

interface Read {
  key: string;
  values: PastValue[];
  index: number;
}

/**
 * What one item saw of the other channels. No block records that: a read across channels is as
 * fresh as the endorsing peer was. A view is a guess, made of values that those keys really had.
 */
export class View {
  private readonly reads = new Map<string, Read>();

  /** A key that `chosen` does not name has the value that it had at `timeMs`. */
  constructor(
    private readonly histories: Histories,
    private readonly timeMs: number,
    private readonly chosen: ReadonlyMap<string, number> = new Map(),
  ) {}

  read(channel: Channel, key: string): string | undefined {
    const slot = `${channel} ${key}`;
    const values = this.histories.of(channel, key);
    const index =
      this.chosen.get(slot) ?? values.findLastIndex(({ sinceMs }) => sinceMs <= this.timeMs);
    this.reads.set(slot, { key, values, index });
    return values[index]?.json;
  }

  /** The value among those read that was replaced first, if any was. */
  stalest(): { key: string; replacedMs: number } | undefined {
    return [...this.reads.values()]
      .flatMap(({ key, values, index }) => {
        const next = values[index + 1];
        return next ? [{ key, replacedMs: next.sinceMs }] : [];
      })
      .sort((a, b) => a.replacedMs - b.replacedMs)[0];
  }

  /** This view and then all others, nearest first. Each must be used before the next is asked for. */
  *andOthers(): Generator<View> {
    const queue: View[] = [this];
    const seen = new Set<string>();
    for (const view of queue) {
      yield view;
      for (const chosen of view.neighbours()) {
        const name = JSON.stringify([...chosen].sort());
        if (seen.has(name) || queue.length === MOST_VIEWS) continue;
        seen.add(name);
        queue.push(new View(this.histories, this.timeMs, chosen));
      }
    }
  }

  private *neighbours(): Generator<Map<string, number>> {
    const here = [...this.reads].map(([slot, { index }]) => [slot, index] as const);
    for (const step of [1, -1]) {
      for (const [slot, { values, index }] of this.reads) {
        if (values[index + step]) yield new Map([...here, [slot, index + step]]);
      }
    }
  }
}
