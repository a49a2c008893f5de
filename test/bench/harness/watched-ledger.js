// A ledger that counts what is asked of it, and notes when the feed's entries were committed.
const { nowMs } = require('./gauges');

function watchLedger(ledger) {
  const seen = { queries: 0, sentAtMs: 0, committedAtMs: undefined };
  seen.trades = { submitted: 0, conflicts: 0 };

  // The answer and the event both tell of a commit, and the fan-out may hold the later one up.
  const noteCommit = (channel) => {
    if (channel === 'photos') seen.committedAtMs ??= nowMs();
  };
  const counted =
    (method) =>
    (...args) => {
      seen.queries++;
      return ledger[method](...args);
    };

  const watched = {
    evaluate: counted('evaluate'),
    // On Fabric, this asks the peers for their heights.
    catchUp: counted('catchUp'),
    async submit(channel, name, args) {
      if (channel === 'photos')
        Object.assign(seen, { sentAtMs: nowMs(), committedAtMs: undefined });
      if (channel === 'trades') seen.trades.submitted++;
      const commit = await ledger.submit(channel, name, args).catch((error) => {
        if (channel === 'trades' && error.failure === 'conflict') seen.trades.conflicts++;
        throw error;
      });
      noteCommit(channel);
      return commit;
    },
    events(channel, from, signal) {
      // Opened now and not at the first read, which would move the position `next`.
      const events = counted('events')(channel, from, signal);
      return (async function* () {
        for await (const event of events) {
          noteCommit(channel);
          yield event;
        }
      })();
    },
    close: () => ledger.close(),
  };
  return { ledger: watched, seen };
}

module.exports = { watchLedger };
