export interface Waiting {
  /** Items of one group keep their order, and are never in two transactions at once. */
  readonly group: string;
  readonly bytes: number;
  readonly isAnswered: boolean;
  /** The most items that a batch with this one in it may have. */
  readonly mostInBatch: number;
}

/** What waits for a transaction. Groups take turns, and a group's items go together if they fit. */
export class Backlog<T extends Waiting> {
  private groups = new Map<string, T[]>();
  private readonly busy = new Set<string>();

  add(item: T): void {
    const items = this.groups.get(item.group);
    if (items) items.push(item);
    else this.groups.set(item.group, [item]);
  }

  /** Ahead of all that waits. */
  putBack(items: readonly T[]): void {
    if (items.length === 0) return;
    const later = [...this.groups.values()].flat();
    this.groups = new Map();
    for (const item of [...items, ...later]) this.add(item);
  }

  /** Whether `take` would find this many. */
  offers(count: number): boolean {
    let found = 0;
    for (const [group, items] of this.groups) {
      if (!this.busy.has(group)) found += items.length;
      if (found >= count) return true;
    }
    return false;
  }

  /** Takes a batch, whose groups then give nothing more until it is released. */
  take(mostItems: number, mostBytes: number): T[] {
    const batch: T[] = [];
    let bytes = 0;
    let room = mostItems;
    const fits = (item: T): boolean =>
      batch.length === 0 ||
      (batch.length < Math.min(room, item.mostInBatch) && bytes + item.bytes <= mostBytes);

    for (const [group, waiting] of this.groups) {
      if (this.busy.has(group)) continue;
      const items = waiting.filter((item) => !item.isAnswered);
      const before = batch.length;
      for (const item of items) {
        if (!fits(item)) break;
        batch.push(item);
        bytes += item.bytes;
        room = Math.min(room, item.mostInBatch);
      }
      const left = items.slice(batch.length - before);
      if (batch.length === before && left.length > 0) break;
      this.groups.delete(group);
      if (batch.length > before) this.busy.add(group);
      if (left.length > 0) this.groups.set(group, left);
    }
    return batch;
  }

  release(batch: readonly T[]): void {
    for (const { group } of batch) this.busy.delete(group);
  }
}
