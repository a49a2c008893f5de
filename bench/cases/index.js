/**
 * A case has:
 * - `summary`, and the `ledgers` that it runs on;
 * - `measure(options)`, which starts what it needs on `options.ledger` and resolves to its figures;
 * - optionally `sizes`, which become flags, and `whyUnavailable()`, if it needs a further program.
 */
module.exports = {
  live: require('./live'),
  page: require('./page'),
  web: require('./web'),
  filing: require('./filing'),
  startup: require('./startup'),
  files: require('./files'),
  store: require('./store'),
  network: require('./network'),
};
