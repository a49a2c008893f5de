// Holds the ledger to what each client was told.
const { isDeepStrictEqual } = require('node:util');
const { matchEffects } = require('./effects');

function* checkWrite({ id, account, kind, input, attempts, effects }, receiptIds) {
  const what = `${kind} ${id}`;
  const done = attempts.find(({ answer }) => answer === 'done');
  const refused = attempts.find(({ answer }) => answer === 'refused');
  // An order for a licence that is already held gets that receipt, and buys nothing.
  const wasHeld = done?.value.created === false;

  if (done) {
    const { id: given } = done.value;
    const isThere = wasHeld ? receiptIds.has(given) : effects.some((each) => each.id === given);
    if (!isThere) yield ['lost', `${what} was acknowledged as ${given}, which the ledger lacks`];
  }
  if (effects.length > (wasHeld ? 0 : 1)) {
    yield ['twice', `${what} took effect again: ${effects.map((each) => each.id).join(', ')}`];
  }
  if (effects.length > 0 && refused) {
    yield ['refused-happened', `${what} was refused as ${refused.code}, yet took effect`];
  }
  if (effects.length > 0 && attempts.every(({ answer }) => answer === 'unreachable')) {
    yield ['refused-happened', `${what} was told that nothing was done, yet took effect`];
  }
  for (const { facts } of effects.filter((each) => !isDeepStrictEqual(each.facts, input))) {
    yield ['altered', `${what} asked for ${JSON.stringify(input)}, not ${JSON.stringify(facts)}`];
  }
  for (const { by = account } of effects) {
    if (by !== account) yield ['altered', `${what} was ${account}'s, and was booked to ${by}`];
  }

  const answers = new Set(
    attempts
      .filter(({ answer }) => answer === 'done' || answer === 'refused')
      .map(({ value, code }) => code ?? JSON.stringify(value)),
  );
  if (answers.size > 1) yield ['answer-changed', `${what} got ${[...answers].join(', then ')}`];
}

/** Two orders with their own ids must not pay for one licence. None expires within a run. */
function* checkLicences(receipts) {
  const first = new Map();
  for (const { id, asset, customer, licence } of receipts) {
    const held = `the ${licence} licence of ${asset}${licence === 'exclusive' ? '' : ` to ${customer}`}`;
    if (first.has(held)) yield ['twice', `${first.get(held)} and ${id} both sold ${held}`];
    else first.set(held, id);
  }
}

/** Clients name only what was acknowledged, and download only what they have bought. */
const FORGETFUL = [
  'unknown_asset',
  'unknown_account',
  'unknown_payout',
  'unauthenticated',
  'licence_required',
  'not_found',
];

function* checkWrites({ operations }, ledger) {
  const { writes, strays } = matchEffects(operations, ledger);
  const receiptIds = new Set(ledger.receipts.map(({ id }) => id));
  for (const write of writes) yield* checkWrite(write, receiptIds);
  yield* checkLicences(ledger.receipts);
  for (const { kind, id } of strays) yield ['unasked', `No client asked for the ${kind} ${id}`];
  for (const { kind, id, attempts } of operations) {
    const denial = attempts.find(({ code }) => FORGETFUL.includes(code));
    if (denial) yield ['lost', `${kind} ${id} was told ${denial.code} of what was acknowledged`];
  }
}

module.exports = { checkWrites };
