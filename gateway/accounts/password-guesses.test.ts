import type { RefusalError } from '../../protocol/refusals';
import { MAX_HASHES, unlockNothing } from './login-keys';
import { GUESSES, PasswordGuesses } from './password-guesses';

jest.mock('node:crypto', () => ({
  ...jest.requireActual<object>('node:crypto'),
  scrypt: (...call: unknown[]) => setImmediate(call.at(-1) as () => void, null, Buffer.alloc(32)),
}));

let nowMs: number;
let guesses: PasswordGuesses;
beforeEach(() => {
  nowMs = 0;
  guesses = new PasswordGuesses(true, () => nowMs);
});

/** 0 if the password was looked at, and otherwise the seconds to wait. */
function attempt(host: number, isRight = false, account = 'cal'): Promise<number> {
  return guesses
    .check(account, `192.0.2.${host}`, () => Promise.resolve(isRight || undefined))
    .then(
      () => 0,
      (error: RefusalError) => error.data!.retryAfter as number,
    );
}

const times = (count: number, make: (index: number) => Promise<number>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test("one address's wait doubles up to five minutes, and asking early does not add to it", async () => {
  await times(GUESSES.address.free, () => attempt(1));
  for (const seconds of [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]) {
    expect(await attempt(1)).toBe(seconds);
    nowMs += seconds * 1000 - 1;
    expect(await attempt(1, true)).toBe(1);
    nowMs += 1;
    expect(await attempt(1)).toBe(0);
  }
  expect([await attempt(2, true), await attempt(1, false, 'pia')]).toEqual([0, 0]);
  nowMs += 60 * 60_000;
  expect(await times(6, () => attempt(1))).toEqual([0, 0, 0, 0, 0, 1]);
});

test('guesses from many addresses slow the account, but not where its owner has logged in', async () => {
  await attempt(200, true);
  const waits = await times(GUESSES.account.free + 1, attempt);
  expect(waits).toEqual([...Array<number>(GUESSES.account.free).fill(0), 1]);
  for (const [round, seconds] of [1, 2, 4, 8, 15, 15].entries()) {
    expect(await attempt(100 + round)).toBe(seconds);
    nowMs += seconds * 1000;
    expect(await attempt(100 + round)).toBe(0);
  }
  expect(await attempt(200, true)).toBe(0);
  expect(await attempt(201, true)).toBe(15);
  nowMs += 15_000;
  expect(await attempt(201, true)).toBe(0);
});

test('a right password and a check that fails are not counted', async () => {
  for (let round = 0; round < 30; round++) {
    expect(await attempt(round, true)).toBe(0);
    const failing = guesses.check('cal', '192.0.2.99', () => Promise.reject(new Error('down')));
    await expect(failing).rejects.toThrow('down');
  }
});

test('memory is bounded, however many names are tried', async () => {
  for (let name = 0; name < 50_100; name++) await attempt(1, false, `name${name}`);
  expect(guesses['tallies'].size).toBe(100_000);
});

test('only so many passwords wait to be hashed', async () => {
  const waiting = Array.from({ length: MAX_HASHES }, () => unlockNothing('a guess'));
  await expect(unlockNothing('one more')).rejects.toThrow(/limit of 64 passwords/);
  await Promise.all(waiting);
  await expect(unlockNothing('one more')).resolves.toBeUndefined();
});
