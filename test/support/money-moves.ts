import fc from 'fast-check';
import { Licence } from '../../protocol/asset';

export const ROLES = ['photographer', 'photographer', 'customer', 'customer'] as const;
export const MONEY_CHANNELS = ['admin', 'photos', 'trades'] as const;

// Few accounts, files, references and ids, so that they often meet.
const who = fc.nat(ROLES.length - 1);
const seller = fc.nat(1);
const price = fc.integer({ min: 1, max: 40 });
const id = fc.nat(200);
const pick = fc.nat();
/** How far short of the latest number a relay stops. */
const short = fc.constantFrom(0, 0, 0, 1, -1);
const move = <K extends string, T>(
  weight: number,
  kind: K,
  fields: { [F in keyof T]: fc.Arbitrary<T[F]> },
) => ({
  weight,
  arbitrary: fc.record(fields).map((values) => ({ kind, ...(values as T) })),
});

const anyMove = fc.oneof(
  move(6, 'mint', { id, who, amount: fc.constantFrom(7, 30, 90), reference: fc.nat(12) }),
  move(4, 'relay', { short }),
  move(2, 'reverse', { id, pick }),
  move(2, 'free', { pick }),
  move(1, 'fee', { id, basisPoints: fc.constantFrom(0, 1, 333, 2500, 9999, 10_000) }),
  move(4, 'publish', {
    id,
    who: seller,
    file: fc.nat(12),
    prices: fc.record({
      editorial: price,
      commercial: fc.option(price),
      exclusive: fc.option(price),
    }),
  }),
  move(18, 'order', {
    id,
    who,
    pick,
    licence: fc.constantFrom(...Licence.options, 'editorial', 'commercial'),
    overpay: fc.constantFrom(0, 0, 0, 0, 0, 0, 1),
    earlier: fc.option(fc.nat(1), { freq: 2 }),
  }),
  move(3, 'kill', { id, who: seller, pick }),
  move(6, 'refund', { short }),
  move(1, 'repay', { who: seller }),
  // Often all that the seller has, which is what makes a later refund fall short.
  move(5, 'payout', { id, who: seller, leave: fc.constantFrom(0, 0, 0, 5, -1) }),
  move(4, 'close', {
    id,
    who: seller,
    back: fc.nat(1),
    status: fc.constantFrom('paid', 'paid', 'paid', 'rejected', 'cancelled'),
  }),
  move(1, 'fees', { id }),
  move(2, 'advance', { id, pick }),
  move(3, 'poll', { who: fc.nat(ROLES.length), limit: fc.integer({ min: 1, max: 4 }) }),
  move(2, 'fold', { who: fc.nat(2), skip: fc.nat(1) }),
  move(4, 'repeat', { pick }),
  move(12, 'send', { channel: fc.constantFrom(...MONEY_CHANNELS, 'trades') }),
);
export type Move = typeof anyMove extends fc.Arbitrary<infer T> ? T : never;

/** A seller cashes out and kills. Single moves line up like this too rarely to make many debts. */
const abscond = fc.record({ id, who: seller, pick }).map(({ id, who, pick }): Move[] => [
  { kind: 'send', channel: 'trades' },
  { kind: 'payout', id, who, leave: 0 },
  { kind: 'send', channel: 'trades' },
  { kind: 'close', id, who, back: 0, status: 'paid' },
  { kind: 'kill', id, who, pick },
  { kind: 'send', channel: 'photos' },
  { kind: 'refund', short: 0 },
  { kind: 'refund', short: 0 },
]);

/** The fees are taken out too before the kill, and later sales then pay what is owed. */
const bailOut = fc.record({ round: fc.nat(9), pick }).map(({ round, pick }): Move[] => {
  // Ids, files and references that no single move uses.
  let last = 1000 + round * 100;
  const LATEST = -1;
  const trade: Move = { kind: 'send', channel: 'trades' };
  const sale = (who: number, editorial: number): Move[] => [
    {
      kind: 'publish',
      id: ++last,
      who,
      file: last,
      prices: { editorial, commercial: null, exclusive: null },
    },
    { kind: 'send', channel: 'photos' },
    {
      kind: 'order',
      id: ++last,
      who: 2,
      pick: LATEST,
      licence: 'editorial',
      overpay: 0,
      earlier: null,
    },
    trade,
  ];
  return [
    { kind: 'fee', id: ++last, basisPoints: 2500 },
    { kind: 'mint', id: ++last, who: 2, amount: 90, reference: last },
    { kind: 'send', channel: 'admin' },
    { kind: 'relay', short: 0 },
    ...sale(0, 12),
    { kind: 'fees', id: ++last },
    { kind: 'payout', id: ++last, who: 0, leave: 0 },
    trade,
    { kind: 'close', id: ++last, who: 0, back: 0, status: 'paid' },
    { kind: 'close', id: ++last, who: 0, back: 1, status: 'paid' },
    { kind: 'kill', id: ++last, who: 0, pick: LATEST },
    { kind: 'send', channel: 'photos' },
    { kind: 'refund', short: 0 },
    { kind: 'refund', short: 0 },
    ...sale(0, 4),
    { kind: 'repay', who: 0 },
    ...sale(1, 40),
    { kind: 'advance', id: ++last, pick },
    { kind: 'advance', id: ++last, pick },
  ];
});

const episode = fc.oneof(
  { weight: 240, arbitrary: anyMove.map((one) => [one]) },
  { weight: 6, arbitrary: abscond },
  { weight: 1, arbitrary: bailOut },
);

export const anyHistory = fc
  .array(episode, { maxLength: 350, size: 'max' })
  .map((episodes) => episodes.flat());
