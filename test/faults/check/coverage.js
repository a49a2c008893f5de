// A run in which little happened, or whose faults missed, proves nothing.
const { WRITE_KINDS } = require('./effects');

const wasTold = (wanted) => (attempt) => attempt.answer === wanted;

/** How often each thing happened that a run must have done. */
function tally({ operations, readers }) {
  const count = (test) => operations.filter(test).length;
  const done = (kind) => count((each) => each.kind === kind && each.attempts.some(wasTold('done')));
  const writes = operations.filter(({ kind }) => WRITE_KINDS.includes(kind));
  const assetsOf = (kind) =>
    writes
      .filter((each) => each.kind === kind && each.attempts.some(wasTold('done')))
      .map(({ input }) => input.asset);
  const killed = new Set(assetsOf('kill'));
  return {
    ...Object.fromEntries([...WRITE_KINDS, 'download'].map((kind) => [kind, done(kind)])),
    refund: assetsOf('order').filter((asset) => killed.has(asset)).length,
    refusal: writes.filter(({ attempts }) => attempts.some(wasTold('refused'))).length,
    repeat: writes.filter(({ attempts }) => attempts.filter(wasTold('done')).length > 1).length,
    'live entry': readers.length && Math.min(...readers.map(({ entries }) => entries.length)),
  };
}

function* checkCoverage(history) {
  for (const [what, times] of Object.entries(tally(history))) {
    if (times === 0) yield ['idle', `The workload had no ${what}`];
  }

  const attempts = history.operations.flatMap((operation) => operation.attempts);
  for (const { name, struckAt, liftedAt, missed, recoveredAt } of history.faults) {
    const wasMet = ({ startedAt, endedAt = Infinity }) =>
      startedAt <= liftedAt && endedAt >= struckAt;
    if (missed) yield ['not-struck', `${name}: ${missed}`];
    else if (!attempts.some(wasMet)) yield ['not-struck', `${name}: no client was at work`];
    if (recoveredAt === null) yield ['no-recovery', `Not every client was served after ${name}`];
  }
}

module.exports = { checkCoverage, tally };
