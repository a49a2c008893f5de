/** A tree of AND and OR gates. An AND of nothing is true, and an OR of nothing false. */
export type Gate<Leaf> = { op: 'leaf'; leaf: Leaf } | { op: 'and' | 'or'; of: Gate<Leaf>[] };

export function leafGate<Leaf>(leaf: Leaf): Gate<Leaf> {
  return { op: 'leaf', leaf };
}

/** A part that is always true or always false is left out, or else decides the whole. */
export function joinGates<Leaf>(op: 'and' | 'or', parts: Gate<Leaf>[]): Gate<Leaf> {
  const of = parts.flatMap((part) => (part.op === op ? part.of : [part]));
  const deciding = of.find((part) => constantOf(part) !== undefined);
  return deciding ?? (of.length === 1 && of[0] ? of[0] : { op, of });
}

/** `undefined` if its value depends on a leaf. */
export function constantOf(gate: Gate<unknown>): boolean | undefined {
  return gate.op !== 'leaf' && gate.of.length === 0 ? gate.op === 'and' : undefined;
}

export function leavesOf<Leaf>(gate: Gate<Leaf>): Leaf[] {
  return gate.op === 'leaf' ? [gate.leaf] : gate.of.flatMap(leavesOf);
}

/** Visits the leaves from left to right. */
export function replaceLeaves<From, To>(
  gate: Gate<From>,
  replace: (leaf: From) => Gate<To>,
): Gate<To> {
  if (gate.op === 'leaf') return replace(gate.leaf);
  return joinGates(
    gate.op,
    gate.of.map((part) => replaceLeaves(part, replace)),
  );
}

export function holds<Leaf>(gate: Gate<Leaf>, isTrue: (leaf: Leaf) => boolean): boolean {
  if (gate.op === 'leaf') return isTrue(gate.leaf);
  const deciding = gate.op === 'or';
  for (const part of gate.of) if (holds(part, isTrue) === deciding) return deciding;
  return !deciding;
}

/** Leaves that make it hold: all of an AND's parts, and the first of an OR's that will do. */
export function witnessOf<Leaf>(
  gate: Gate<Leaf>,
  isTrue: (leaf: Leaf) => boolean,
): Leaf[] | undefined {
  if (gate.op === 'leaf') return isTrue(gate.leaf) ? [gate.leaf] : undefined;
  const witnesses = gate.of.map((part) => witnessOf(part, isTrue));
  const found = witnesses.filter((witness) => witness !== undefined);
  if (gate.op === 'or') return found[0];
  return found.length === witnesses.length ? found.flat() : undefined;
}
