// The longest that clients waited, from a fault's strike until all were served again.

const isAnswer = ({ answer }) => answer === 'done' || answer === 'refused';

/**
 * From a call's first attempt to its answer. A client that gives up and turns to something else
 * is still waiting, so that wait runs on until it next has an answer.
 */
function callWaits(operations) {
  const waits = [];
  const waitingSince = new Map();
  for (const { client, attempts } of operations) {
    for (const attempt of attempts) {
      const from = waitingSince.get(client) ?? attempt.startedAt;
      waitingSince.set(client, isAnswer(attempt) ? undefined : from);
      if (attempt.endedAt !== undefined) waits.push({ from, to: attempt.endedAt });
    }
  }
  return waits;
}

/** From when anybody knew of an entry, as its writer or as a reader, until each reader had it. */
function readerWaits({ operations, readers }) {
  const key = (type, asset) => `${type} ${asset}`;
  const known = new Map();
  const learn = (entry, at) => known.set(entry, Math.min(at, known.get(entry) ?? Infinity));
  for (const { kind, attempts } of operations) {
    const type = { publish: 'published', kill: 'killed' }[kind];
    const done = attempts.find(({ answer }) => answer === 'done');
    if (type && done) learn(key(type, done.value.id), done.endedAt);
  }
  const seen = readers.flatMap(({ entries }) => entries);
  for (const { type, asset, at } of seen) learn(key(type, asset), at);
  return seen.map(({ type, asset, at }) => ({ from: known.get(key(type, asset)), to: at }));
}

/** `{callMs, readerMs}`: the longest of the waits that overlap a span of time. */
function longestPauses(history, start, end) {
  const longest = (waits) =>
    waits
      .filter(({ from, to }) => to >= start && from <= end)
      .reduce((most, { from, to }) => Math.max(most, to - from), 0);
  return {
    callMs: longest(callWaits(history.operations)),
    readerMs: longest(readerWaits(history)),
  };
}

module.exports = { longestPauses };
