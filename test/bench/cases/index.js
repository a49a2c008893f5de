/**
 * A case has:
 * - `summary`, and the `ledgers` that it runs on;
 * - `measure(options)`, which starts what it needs on `options.ledger` and resolves to its figures;
 * - optionally `sizes`, which become flags, and `whyUnavailable()`, if it needs a further program.
 *
 * cases.test.ts runs each once with BENCH_TINY set. A size is then its `tiny`, or else its `least`.
 */
module.exports = {
  orders: require('./orders'),
  http: require('./http'),
  latency: require('./latency'),
  gateways: require('./gateways'),
  setups: require('./setups'),
  witnesses: require('./witnesses'),
  embedded: require('./embedded'),
  audit: require('./audit'),
  live: require('./live'),
  page: require('./page'),
  scale: require('./scale'),
  web: require('./web'),
  filing: require('./filing'),
  startup: require('./startup'),
  files: require('./files'),
  decoding: require('./decoding'),
  looks: require('./looks'),
  store: require('./store'),
  network: require('./network'),
  routing: require('./routing'),
  sealed: require('./sealed'),
  sealing: require('./sealing'),
  blind: require('./blind'),
  brokers: require('./brokers'),
};
