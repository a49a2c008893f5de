import { sha256Hex } from '../../protocol/hashing';
import { SearchIndex } from '../search/search-index';
import { KnownLooks } from './known-looks';

const lookAt = (number: number) => sha256Hex(String(number));
const ownerOf = (number: number) => `photographer-${number % 7}`;

let saved: SearchIndex;
beforeEach(() => void (saved = SearchIndex.open(':memory:', 'market')));
afterEach(() => saved.close());

/** A gateway's start, on a ledger that has `count` looks and counts those that it gives out. */
function started(count: number) {
  const ledger = { count, given: 0 };
  const reader = {
    get: () => Promise.resolve(ledger.count),
    query(_channel, _name, { after, limit }) {
      const length = Math.min(limit, ledger.count - after);
      const numbers = Array.from({ length }, (_, at) => after + at + 1);
      ledger.given += length;
      const items = numbers.map((one) => ({ look: lookAt(one), photographer: ownerOf(one) }));
      return Promise.resolve({ items });
    },
  };
  const known = new KnownLooks(reader, saved, new AbortController().signal);
  async function expectAllFound() {
    for (let number = 1; number <= ledger.count; number += 99) {
      expect(await known.near(lookAt(number), 0, ownerOf(number))).toMatchObject([{ number }]);
    }
    expect(await known.near(lookAt(ledger.count), 0)).toMatchObject([{ number: ledger.count }]);
    expect(await known.near(lookAt(ledger.count + 1), 0)).toEqual([]);
  }
  return { ledger, known, expectAllFound };
}

test('a restart reads from the ledger only the looks after the last full page', async () => {
  const first = started(0);
  for (const count of [3, 499, 500, 1234, 1600]) {
    first.ledger.count = count;
    await first.expectAllFound();
  }
  const second = started(1700);
  await second.expectAllFound();
  expect([first.ledger.given, second.ledger.given]).toEqual([1600, 200]);
});

test('a peer that is behind the saved pages is followed, and they are not counted twice', async () => {
  await started(1600).known.update();
  const { ledger, expectAllFound } = started(700);
  await expectAllFound();
  ledger.count = 1600;
  await expectAllFound();
  expect(ledger.given).toBe(600);
});

test('pages that were lost in a reset are read again, and only those', async () => {
  const first = started(1100);
  await first.known.update();
  saved.reset();
  first.ledger.count = 2000;
  await first.known.update();
  const second = started(2000);
  await second.expectAllFound();
  expect(second.ledger.given).toBe(1000);
});

test.each([
  ['lookPage', 'SQLITE_CORRUPT'],
  ['saveLookPage', 'SQLITE_FULL'],
] as const)('no look is missed if %s fails with %s', async (method, code) => {
  jest.spyOn(saved, method).mockImplementation(() => {
    throw Object.assign(new Error(code), { code });
  });
  await started(1200).expectAllFound();
});

test.each(['looks', 'photographers'])('a page with damaged %s is read again', async (column) => {
  await started(1200).known.update();
  saved.database.exec(`UPDATE look_pages SET ${column} = zeroblob(16000) WHERE after = 500`);
  const { ledger, expectAllFound } = started(1200);
  await expectAllFound();
  expect(ledger.given).toBe(700);
});
