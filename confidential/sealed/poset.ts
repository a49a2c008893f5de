import { type Condition, conditionsOf, type Filter } from '../../protocol/filter';
import { withAncestors } from '../../protocol/topic';
import { covers } from './covering';

/** These bound what placing one filter costs. A covering that they hide only costs a match. */
const MAX_DEPTH = 32;
const MAX_PER_ANCHOR = 8;

/** A filter is placed only beneath earlier ones, so after this many changes all are placed anew. */
const LEAST_CHANGES_TO_REBUILD = 32;

const EVERYTHING: Filter = { op: 'and', of: [] };
const ANY_ANCHOR = '*';

interface Node<T> {
  filter: Filter;
  /** Without one, the node only lets a miss skip its children. */
  value?: T | undefined;
  children?: Node<T>[];
  /** Some of the children, by a condition that a filter beneath them is likely to have. */
  anchors?: Map<string, Node<T>[]>;
}

/** Filters as a forest in which each covers those beneath it, so that a miss skips them all. */
export class Poset<T> {
  private readonly filters = new Map<T, Filter>();
  private readonly nodes = new Map<T, Node<T>>();
  private readonly topicGuards = new Map<string, Node<T>>();
  private root: Node<T> | undefined;
  private changes = 0;

  add(filter: Filter, value: T): void {
    this.filters.set(value, filter);
    if (this.root) this.place(this.root, filter, value);
    this.noteChange();
  }

  remove(value: T): void {
    const node = this.nodes.get(value);
    if (node) node.value = undefined;
    this.nodes.delete(value);
    this.filters.delete(value);
    this.noteChange();
  }

  /** `holds` is asked about as few filters as covering allows. */
  matching(holds: (filter: Filter) => boolean): T[] {
    const found: T[] = [];
    const passed = [(this.root ??= this.build())];
    for (let node = passed.pop(); node; node = passed.pop()) {
      if (node.value !== undefined) found.push(node.value);
      for (const child of node.children ?? []) if (holds(child.filter)) passed.push(child);
    }
    return found;
  }

  private noteChange(): void {
    const most = Math.max(LEAST_CHANGES_TO_REBUILD, this.filters.size / 4);
    if (++this.changes > most) this.root = undefined;
  }

  private build(): Node<T> {
    const root = { filter: EVERYTHING };
    this.topicGuards.clear();
    this.changes = 0;
    const widestFirst = [...this.filters]
      .map(([value, filter]) => ({ value, filter, narrowness: narrownessOf(filter) }))
      .sort((a, b) => a.narrowness - b.narrowness);
    for (const { filter, value } of widestFirst) this.place(root, filter, value);
    return root;
  }

  private place(root: Node<T>, filter: Filter, value: T): void {
    const sought = [ANY_ANCHOR, ...conditionsOf(filter).flatMap(anchorsAbove)];
    let parent = this.topicGuard(root, filter) ?? root;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      const wider = coveringChild(parent, filter, sought);
      if (!wider) break;
      parent = wider;
    }
    this.nodes.set(value, attach(parent, { filter, value }));
  }

  /** Most filters require a topic. One test then rules all of a topic's out, whoever asked for it. */
  private topicGuard(root: Node<T>, filter: Filter): Node<T> | undefined {
    for (const part of filter.op === 'and' ? filter.of : [filter]) {
      if (part.op !== 'is' || part.field !== 'topic') continue;
      const guard = this.topicGuards.get(part.value) ?? attach(root, { filter: part });
      this.topicGuards.set(part.value, guard);
      return guard;
    }
    return undefined;
  }
}

function coveringChild<T>(parent: Node<T>, filter: Filter, sought: string[]): Node<T> | undefined {
  for (const anchor of sought) {
    const wider = parent.anchors?.get(anchor)?.find((child) => covers(child.filter, filter));
    if (wider) return wider;
  }
  return undefined;
}

function attach<T>(parent: Node<T>, child: Node<T>): Node<T> {
  (parent.children ??= []).push(child);
  const anchors = (parent.anchors ??= new Map<string, Node<T>[]>());
  const crowd = (anchor: string): number => anchors.get(anchor)?.length ?? 0;
  for (const anchor of anchorsOf(child.filter, crowd)) {
    if (crowd(anchor) < MAX_PER_ANCHOR)
      anchors.set(anchor, [...(anchors.get(anchor) ?? []), child]);
  }
  return child;
}

/** What is beneath an `and` has all its parts, so the least crowded will do. An `or` needs each. */
function anchorsOf(filter: Filter, crowd: (anchor: string) => number): string[] {
  if (!('of' in filter)) return anchorsAbove(filter).slice(-1);
  if (filter.op === 'not') return anchorsOf(filter.of, crowd);
  const choices = filter.of.map((part) => anchorsOf(part, crowd));
  if (filter.op === 'or') return choices.flat();
  const cost = (anchors: string[]): number => anchors.reduce((sum, one) => sum + 1 + crowd(one), 0);
  return choices.sort((a, b) => cost(a) - cost(b))[0] ?? [ANY_ANCHOR];
}

/** The anchors of conditions that could cover this one. Its own is the last. */
function anchorsAbove(condition: Condition): string[] {
  if (condition.op === 'words') return condition.phrase.split(' ');
  if (condition.op === 'within') return [`${condition.field}<`];
  const values = condition.field === 'topic' ? withAncestors([condition.value]) : [condition.value];
  return values.map((value) => `${condition.field}=${value}`);
}

/** A guess that puts a filter after those that cover it. */
function narrownessOf(filter: Filter): number {
  switch (filter.op) {
    case 'and':
      return filter.of.reduce((sum, part) => sum + narrownessOf(part), 0);
    case 'or':
      return Math.min(...filter.of.map(narrownessOf)) / filter.of.length;
    case 'not':
      return 1 / (1 + narrownessOf(filter.of));
    case 'within': {
      // Not from its width, which is all but the same for any two ranges without an end.
      const size = (bound: number): number => Math.log2(2 + Math.max(0, bound)) / 64;
      return 2 + size(filter.min) - size(filter.max);
    }
    default:
      return anchorsAbove(filter).length;
  }
}
