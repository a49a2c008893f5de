import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { parseFilter } from '../../protocol/filter';
import { unwrap } from '../../protocol/refusals';
import type { RoutingMode } from '../../protocol/sealed';
import { assetWith } from '../support/confidential-asset';
import { type Described, described, modelFilter } from '../support/filter-model';
import { Identity } from '../../confidential/identity';
import { decryptOnce, deriveKey } from '../../confidential/secrets';
import { signCharter } from '../../confidential/sealed/charter';
import { filterKey } from '../../confidential/sealed/covering';
import { type Header, MAX_LETTERS, verifyHeader } from '../../confidential/sealed/header';
import type { Credential } from '../../confidential/sealed/letters';
import { pastOf } from '../../confidential/sealed/past';
import { lettersIn, readEntry, START } from '../../confidential/sealed/reading';
import { type Past, Roster } from '../../confidential/sealed/roster';
import { WRAP_BYTES } from '../../confidential/sealed/wraps';

const pia = new Identity();
const agencies = Array.from({ length: 4 }, () => new Identity());
const [cal, dan] = agencies as [Identity, Identity];
const day = (number: number) => new Date(Date.UTC(2027, 0, 1 + number)).toISOString();
const forever = (filter: string) => ({ filter, from: null, to: null });

const keyOf = (filter: string) => filterKey(unwrap(parseFilter(filter)));

function pieces(bytes: Buffer, size: number) {
  return Array.from({ length: bytes.length / size }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
}

function newFeed(mode: RoutingMode, name = 'scoops') {
  const terms = { network: 'n'.repeat(20), publisher: 'pia', name, mode, about: null };
  const charter = signCharter(pia, terms);
  const headers: Header[] = [];
  const fileKeys = new Map<number, string>();
  const feed = {
    charter,
    headers,
    fileKeys,
    roster: new Roster(pia, charter),
    async write(draft, today = 0) {
      const { header } = await feed.roster.compose(
        { changes: [], letters: [], ...draft },
        day(today),
      );
      headers.push(verifyHeader(header.bytes, charter));
      return header;
    },
    set(member: Identity, credential: Credential | null, account = member.fingerprint) {
      const status = credential ? 'granted' : 'revoked';
      const standing = { member: account, keys: member.keys, status, credential };
      return feed.write({ changes: [{ type: 'standing', ...standing }] });
    },
    /** A new version of what was first published in entry `first`. */
    async correct(first: number, text: Partial<Described> = {}, today = 0) {
      const id = `asset ${first}`;
      return feed.publish(text, today, id, await pastOf(id, pia, charter, headers));
    },
    async publish(text: Partial<Described> = {}, today = 0, id?: string, past?: Past) {
      const [fileKey, sha256] = [0, 1].map(() => randomBytes(32).toString('hex')) as [
        string,
        string,
      ];
      const body = { sha256, bytes: 1 };
      for (;;) {
        const asset = { ...assetWith(text), id: id ?? `asset ${headers.length + 1}` };
        const publication = { asset, sha256, fileKey, body, abstract: null, past };
        const header = await feed.write({ publication }, today);
        if (!header.body) continue;
        fileKeys.set(header.sequence, fileKey);
        return header;
      }
    },
    /** As an honest member does it. */
    async read(member: Identity, given = headers) {
      const [opened, lost] = [[] as number[], [] as string[]];
      let place = START;
      for (const header of given) {
        const step = await readEntry(place, header, member, charter);
        if (step.lost) lost.push(step.lost);
        if (step.fileKey) {
          expect(step.fileKey.toString('hex')).toBe(fileKeys.get(header.sequence));
          opened.push(header.sequence);
        }
        place = step.place;
      }
      return { opened, lost, cursor: place.cursor };
    },
    /** Tries every key that it was ever sent on every wrap of every entry, whatever the labels say. */
    async pry(member: Identity) {
      const letters = (
        await Promise.all(headers.map((one) => lettersIn(one, member, charter)))
      ).flat();
      const secrets = letters.flatMap((one) =>
        one.type === 'keys' && one.keys ? [one.keys.wrapKey] : [],
      );
      const opens = ({ wraps, nonce }: Header) =>
        secrets.some((secret) => {
          const key = deriveKey(Buffer.from(secret, 'hex'), 'sealed wrap', nonce);
          return pieces(wraps, WRAP_BYTES).some((wrap) => decryptOnce(key, wrap));
        });
      return headers.filter(opens).map(({ sequence }) => sequence);
    },
  };
  return feed;
}

describe.each(['rv', 'srv'] as const)('in %s', (mode) => {
  test('exactly the members whose filter matches, within their dates, can decrypt', async () => {
    const who = fc.constantFrom(...agencies.keys());
    const date = fc.option(fc.nat(5), { freq: 2 });
    const step = fc.oneof(
      { weight: 3, arbitrary: fc.record({ grant: who, filter: fc.nat(2), from: date, to: date }) },
      { weight: 1, arbitrary: fc.record({ revoke: who }) },
      { weight: 5, arbitrary: fc.record({ publish: described }) },
      { weight: 3, arbitrary: fc.record({ correct: fc.nat(2), text: described }) },
      // A clock can be set back too.
      { weight: 2, arbitrary: fc.record({ today: fc.nat(5) }) },
      {
        weight: 1,
        arbitrary: fc.record({ resume: fc.constantFrom('checkpoint', 'other device') }),
      },
    );
    // Few filters, so that members often share one.
    const filters = fc.array(modelFilter, { minLength: 3, maxLength: 3 });
    const seen = { opened: 0, withheld: 0, tooLate: 0 };

    const holds = fc.asyncProperty(
      filters,
      fc.array(step, { minLength: 15, maxLength: 30 }),
      async (pool, steps) => {
        const feed = newFeed(mode);
        const granted = new Map();
        const due = agencies.map(() => [] as number[]);
        const assets = [];
        let today = 0;
        const inForce = () =>
          [...granted].filter(([, { from, to }]) => (from ?? 0) <= today && today < (to ?? 99));
        for (const next of steps) {
          if ('grant' in next) {
            const [from, to] = [next.from, next.to].map((one) => (one === null ? null : day(one)));
            await feed.set(agencies[next.grant]!, {
              filter: pool[next.filter]!.text,
              from: from!,
              to: to!,
            });
            granted.set(next.grant, next);
          } else if ('revoke' in next) {
            await feed.set(agencies[next.revoke]!, null);
            granted.delete(next.revoke);
          } else if ('today' in next) {
            today = next.today;
          } else if ('resume' in next) {
            const saved = JSON.parse(JSON.stringify(feed.roster.save()));
            feed.roster = new Roster(
              pia,
              feed.charter,
              next.resume === 'checkpoint' ? saved : undefined,
            );
            for (const header of feed.headers.slice(feed.roster.sequence))
              feed.roster.replay(header);
            expect(feed.roster.save()).toEqual(saved);
          } else if ('correct' in next) {
            if (assets.length === 0) continue;
            const { sequences, texts, firstTerms } = assets[next.correct % assets.length];
            const { sequence } = await feed.correct(sequences[0], next.text, today);
            texts.push(next.text);
            for (const [member, { filter }] of inForce()) {
              if (!texts.some((text) => pool[filter]!.holds(text))) continue;
              const hadIt = sequences.some((earlier) => due[member]!.includes(earlier));
              const first = pool[firstTerms.get(member)?.filter];
              if (hadIt || (first && keyOf(first.text) === keyOf(pool[filter]!.text))) {
                due[member]!.push(sequence);
              } else seen.tooLate += 1;
            }
            sequences.push(sequence);
          } else {
            const { sequence } = await feed.publish(next.publish, today);
            const firstTerms = new Map(inForce());
            assets.push({ sequences: [sequence], texts: [next.publish], firstTerms });
            for (const [member, { filter, from, to }] of granted) {
              const isDue =
                (from ?? 0) <= today && today < (to ?? 99) && pool[filter]!.holds(next.publish);
              if (isDue) due[member]!.push(sequence);
              seen[isDue ? 'opened' : 'withheld'] += 1;
            }
          }
        }
        for (const [index, member] of agencies.entries()) {
          expect(await feed.read(member)).toMatchObject({ opened: due[index], lost: [] });
          expect(await feed.pry(member)).toEqual(due[index]);
        }
      },
    );
    await fc.assert(holds, { seed: 20261226, numRuns: 60 });
    expect(Math.min(seen.opened, seen.withheld)).toBeGreaterThan(100);
    expect(seen.tooLate).toBeGreaterThan(20);
  }, 180_000);

  test('new keys that fill more than an entry are all sent first, even across a crash', async () => {
    const feed = newFeed(mode);
    const crowd = Array.from({ length: MAX_LETTERS + 1 }, (_, index) => ({
      type: 'standing',
      ...{
        member: `m${index}`,
        keys: agencies[2]!.keys,
        status: 'granted',
        credential: forever(''),
      },
    }));
    await feed.set(cal, forever(''));
    const old = await feed.publish();
    await feed.write({ changes: crowd });
    await feed.set(dan, forever(''));
    const publication = { asset: assetWith() };
    expect(await feed.write({ publication })).toMatchObject({
      body: null,
      letters: { length: MAX_LETTERS },
    });

    feed.roster = new Roster(pia, feed.charter);
    for (const header of feed.headers) feed.roster.replay(header);
    const fresh = await feed.publish();
    expect(fresh.letters).toHaveLength(3);
    expect(await feed.read(cal)).toMatchObject({
      opened: [old.sequence, fresh.sequence],
      lost: [],
    });
    expect(await feed.pry(dan)).toEqual([fresh.sequence]);
  });

  test('a new version is kept from one who joined since, though it shares the keys of one who did not', async () => {
    const feed = newFeed(mode);
    await feed.set(cal, forever(''));
    const scoop = await feed.publish();
    await feed.set(dan, forever(''));
    const later = await feed.publish();
    const fixes = [await feed.correct(scoop.sequence), await feed.correct(scoop.sequence)];
    const last = await feed.publish();

    const numbers = (...entries: Header[]) => entries.map(({ sequence }) => sequence);
    const [cals, dans] = [numbers(scoop, later, ...fixes, last), numbers(later, last)];
    expect(await feed.read(cal)).toMatchObject({ opened: cals, lost: [] });
    expect(await feed.read(dan)).toMatchObject({ opened: dans, lost: [] });
    expect(await feed.pry(dan)).toEqual(dans);
    expect(fixes.map(({ letters }) => letters.length)).toEqual([1, 0]);
  });

  test('a new version does not use keys that a cut-off publication gave to late joiners', async () => {
    const feed = newFeed(mode);
    const crowd = Array.from({ length: MAX_LETTERS + 1 }, (_, index) => ({
      type: 'standing',
      ...{ member: `m${index}`, keys: dan.keys, status: 'granted', credential: forever('') },
    }));
    await feed.set(cal, forever(''));
    const scoop = await feed.publish();
    await feed.write({ changes: crowd });
    await feed.write({ publication: { asset: assetWith() } });
    const fix = await feed.correct(scoop.sequence);
    expect((await feed.read(cal)).opened).toEqual([scoop.sequence, fix.sequence]);
    expect(await feed.pry(dan)).toEqual([]);
  });

  test("a new version's letters do not show whether a filter matches it", async () => {
    const feed = newFeed(mode);
    await feed.set(cal, forever('topic = sport'));
    const missed = await feed.publish({ topics: ['nature'] });
    await feed.set(dan, forever('topic = sport'));
    await feed.publish({ topics: ['nature'] });
    const fix = await feed.correct(missed.sequence, { topics: ['nature'] });
    expect(fix.letters).toMatchObject([{ to: cal.fingerprint }]);
    expect(await feed.pry(cal)).toEqual([]);
  });

  test('keys that were sent in a history which was given up open nothing in the other', async () => {
    const feed = newFeed(mode);
    await feed.set(cal, forever('topic = sport'));
    await feed.publish({ topics: ['nature'] });
    const shared = feed.headers.slice();
    await feed.set(dan, forever('topic = sport'));
    await feed.publish({ topics: ['nature'] });

    feed.roster = new Roster(pia, feed.charter);
    for (const header of shared) feed.roster.replay(header);
    const { sequence } = await feed.publish({ topics: ['sport'] });
    expect([await feed.pry(cal), await feed.pry(dan)]).toEqual([[sequence], []]);
  });

  test("a member's old keys open nothing once it is granted with new ones", async () => {
    const feed = newFeed(mode);
    await feed.set(cal, forever(''), 'agency');
    const before = await feed.publish();
    await feed.set(dan, forever(''), 'agency');
    const after = await feed.publish();
    expect([await feed.pry(cal), await feed.pry(dan)]).toEqual([
      [before.sequence],
      [after.sequence],
    ]);
  });
});

describe('two publications that match one filter', () => {
  async function labelsOfTwo(mode: RoutingMode) {
    const feed = newFeed(mode);
    await feed.set(cal, forever('topic = sport'));
    await feed.set(dan, forever('TOPIC=Sport'));
    const both = [await feed.publish(), await feed.publish()];
    expect((await feed.read(dan)).opened).toEqual([3, 4]);
    return both.map(({ labels }) => pieces(labels, 16).map((label) => label.toString('hex')));
  }

  test('share no label in srv', async () => {
    const [first, second] = await labelsOfTwo('srv');
    expect(new Set([...first!, ...second!]).size).toBe(16);
    expect(first).toEqual(first!.toSorted());
  });

  test('share theirs in rv, where equal filters have one between them', async () => {
    const [first, second] = await labelsOfTwo('rv');
    expect(first).toHaveLength(1);
    expect(second).toEqual(first);
  });
});

test('in srv a header has one size for none to eight matching filters, and then doubles its labels', async () => {
  const feed = newFeed('srv');
  for (let n = 1; n <= 9; n++) await feed.set(cal, forever(`editorial >= ${n}`), `m${n}`);
  const matching = (editorial) =>
    feed.publish({ prices: { editorial, commercial: null, exclusive: null } });
  await matching(null);
  const [none, one, eight, nine] = [
    await matching(null),
    await matching(1),
    await matching(8),
    await matching(9),
  ];
  expect([one.bytes.length, eight.bytes.length]).toEqual([none.bytes.length, none.bytes.length]);
  expect([eight.labels.length, nine.labels.length]).toEqual([8 * 16, 16 * 16]);
});

describe('a reader', () => {
  /** 2 has keys, 3 is for others, 6 has new keys because of dan. */
  async function story() {
    const feed = newFeed('srv');
    await feed.set(cal, forever('topic = sport'));
    for (const topic of ['sport', 'nature', 'sport']) await feed.publish({ topics: [topic] });
    await feed.set(dan, forever('topic = sport'));
    for (const topic of ['nature', 'sport', 'sport']) await feed.publish({ topics: [topic] });
    const only = (...numbers: number[]) =>
      feed.read(
        cal,
        numbers.map((at) => feed.headers[at - 1]!),
      );
    return { feed, only };
  }

  test.each([
    ['all that is for others', [2, 4, 6, 7, 8], [], 8],
    ['a publication', [2, 4, 6, 8], ['1 publication'], 8],
    ["a stretch's last publication", [2, 6, 7, 8], ['1 publication'], 8],
    ['a whole stretch', [6, 7, 8], ['keys, and whatever they open'], 8],
    ['new keys', [2, 4, 7, 8], [], 4],
  ])(
    'that is not given %s knows what it has missed, or stays before it',
    async (_, given, lost, cursor) => {
      expect(await (await story()).only(...given)).toMatchObject({ lost, cursor });
    },
  );

  test('refuses an entry that is replayed or comes late', async () => {
    const { only } = await story();
    await expect(only(2, 4, 4)).rejects.toMatchObject({ code: 'out_of_order' });
    await expect(only(2, 6, 8, 7)).rejects.toMatchObject({ code: 'out_of_order' });
  });

  test('refuses a second history', async () => {
    const [{ feed }, other] = [await story(), await story()];
    await expect(feed.read(cal, [feed.headers[0]!, other.feed.headers[1]!])).rejects.toMatchObject({
      code: 'forked',
    });
  });

  test("refuses a header with any byte changed, one cut short, and another feed's", async () => {
    const { feed } = await story();
    const { bytes } = feed.headers[1]!;
    for (let at = 0; at < bytes.length; at += 11) {
      const altered = Buffer.from(bytes).fill(bytes[at]! ^ 1, at, at + 1);
      expect(() => verifyHeader(altered, feed.charter)).toThrow('is refused');
      expect(() => verifyHeader(bytes.subarray(0, at), feed.charter)).toThrow('is refused');
    }
    expect(() => verifyHeader(bytes, newFeed('srv', 'other').charter)).toThrow('another feed');
  });
});
