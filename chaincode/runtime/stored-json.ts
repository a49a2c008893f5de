/**
 * Parses a stored value with its members in order. CouchDB sorts them, while LevelDB and a peer's
 * cache keep them as they were written, and format 1 wrote them in any order. A rule or an answer
 * that followed a peer's order would make two endorsers disagree.
 */
export function parseStored(json: string): unknown {
  return inOrder(JSON.parse(json));
}

function inOrder(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(inOrder);
  const members = value as Record<string, unknown>;
  let isSorted = true;
  let previous = '';
  for (const name of Object.keys(members)) {
    if (typeof members[name] === 'object') members[name] = inOrder(members[name]);
    isSorted &&= previous <= name;
    previous = name;
  }
  if (isSorted) return members;
  return Object.fromEntries(Object.entries(members).sort(([a], [b]) => (a < b ? -1 : 1)));
}
