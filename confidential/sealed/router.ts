import type { RoutingMode } from '../../protocol/sealed';
import { MARK_BYTES, markAll, markAt, type Marks } from '../marks';

export interface Routable {
  nonce: Buffer;
  labels: Marks;
}

/** Where a header has the label for a selector, or -1. */
export function positionOf(mode: RoutingMode, selector: Buffer, header: Routable): number {
  return header.labels.positionOf(mode === 'rv' ? selector : markAll(selector, header.nonce));
}

interface Slot<T> {
  index: number;
  values: Set<T>;
}

/** Finds, among many selectors, those for which a header has a label. */
export class Router<T> {
  private readonly bySelector = new Map<string, Slot<T>>();
  private readonly slots: Slot<T>[] = [];
  /** Side by side, in the order of the slots, so that one call marks them all. */
  private selectors = Buffer.alloc(MARK_BYTES);

  constructor(private readonly mode: RoutingMode) {}

  add(selector: Buffer, value: T): void {
    const name = selector.toString('latin1');
    let slot = this.bySelector.get(name);
    if (!slot) {
      slot = { index: this.slots.length, values: new Set() };
      if (slot.index * MARK_BYTES === this.selectors.length) {
        this.selectors = Buffer.concat([this.selectors], 2 * this.selectors.length);
      }
      selector.copy(this.selectors, slot.index * MARK_BYTES);
      this.slots.push(slot);
      this.bySelector.set(name, slot);
    }
    slot.values.add(value);
  }

  remove(selector: Buffer, value: T): void {
    const name = selector.toString('latin1');
    const slot = this.bySelector.get(name);
    if (!slot?.values.delete(value) || slot.values.size > 0) return;
    this.bySelector.delete(name);
    const last = this.slots.pop();
    if (!last || last === slot) return;
    markAt(this.selectors, last.index).copy(this.selectors, slot.index * MARK_BYTES);
    this.slots[(last.index = slot.index)] = last;
  }

  route({ nonce, labels }: Routable): T[] {
    const found: T[] = [];
    const take = (slot: Slot<T> | undefined): void =>
      slot?.values.forEach((one) => found.push(one));
    if (this.mode === 'rv') {
      for (let at = 0; at < labels.count; at++) {
        take(this.bySelector.get(labels.at(at).toString('latin1')));
      }
    } else if (labels.count > 0) {
      const marks = markAll(this.selectors.subarray(0, this.slots.length * MARK_BYTES), nonce);
      for (let at = 0; at < this.slots.length; at++) {
        if (labels.positionOf(marks, at) >= 0) take(this.slots[at]);
      }
    }
    return found;
  }
}
