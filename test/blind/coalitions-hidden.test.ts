/**
 * What stays hidden from the coalitions of coalitions.test.ts. A search cannot prove secrecy, but it
 * catches what is sent to the wrong party. Each is also run where it must find something.
 */
import type { AbeKey } from '../../confidential/blind/abe';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { leafGate, leavesOf } from '../../confidential/blind/gates';
import { partPurpose } from '../../confidential/blind/parts';
import { Fields } from '../../confidential/bytes';
import { unseal } from '../../confidential/seal';
import {
  byDesk,
  CODENAME,
  DESKS,
  MAILBOXES,
  NICKNAMES,
  OWNERS,
  PHOTOS,
  PIA,
  tagsIn,
  TOPICS,
} from '../support/blind-coalition-cast';
import { carries, poolOf, titleUnder } from '../support/blind-coalition-deductions';
import { glossaryOf } from '../support/blind-coalition-publisher';
import { playScene, type Scene } from '../support/blind-coalition-scene';
import { bytesOf } from '../support/blind-coalition-views';
import { markersIn } from '../support/markers';

let scene: Scene;
beforeAll(async () => void (scene = await playScene()), 240_000);

const json = (value: unknown) => Buffer.from(JSON.stringify(value));
/** From the whole scene, both epochs and the planting included. */
const seenBy = (...roles: Role[]) => roles.flatMap((role) => scene.later[role].bytes);
const distinct = (texts: string[]) => [...new Set(texts)].sort();

const textsIn = (contents: Buffer[], texts: string[]) =>
  markersIn(contents, Object.fromEntries(texts.map((text) => [text, text])));

/** `secrets` are in hex, and are sought raw and in base64 as well. */
async function secretsIn(contents: Buffer[], secrets: string[]): Promise<string[]> {
  const isHeld = (secret: Buffer) => {
    const encoded = [0, 1, 2].map((offset) => secret.subarray(offset, offset + 12));
    const spellings = encoded.flatMap((one) => [one.toString('base64'), one.toString('base64url')]);
    return [secret, ...spellings].some((one) => contents.some((bytes) => bytes.includes(one)));
  };
  const held = secrets.filter((secret) => isHeld(Buffer.from(secret, 'hex')));
  return distinct([...held, ...(await textsIn(contents, secrets))]);
}

async function holders(find: (contents: Buffer[]) => Promise<string[]>) {
  const found = await Promise.all(ROLES.map((role) => find(seenBy(role))));
  return Object.fromEntries(ROLES.map((role, index) => [role, found[index]]));
}
const NOBODY = { matcher: [], unshuffler: [], evaluator: [] };

describe('no broker holds', () => {
  test('a filter, or a word or topic of one', async () => {
    const words = ['thunderstorm', 'demonstration', 'advertisement', 'whistleblower', CODENAME];
    const texts = distinct([...DESKS.map((desk) => MAILBOXES[desk].filter), ...words, ...TOPICS]);
    expect(await textsIn(scene.truth.authorityFiles, texts)).toEqual(texts);
    expect(await holders((contents) => textsIn(contents, texts))).toEqual(NOBODY);
  });

  test('a tag', async () => {
    const tags = distinct(DESKS.flatMap(tagsIn).filter((tag) => !tag.includes(CODENAME)));
    expect(await textsIn([json(scene.publisher.planted)], tags)).toEqual(tags);
    expect(await holders((contents) => textsIn(contents, tags))).toEqual(NOBODY);
  });

  test("a publication's caption, title, file name or bytes", async () => {
    const textsOf = (photos: typeof PHOTOS) =>
      distinct(photos.flatMap((one) => [one.caption, one.title, one.fileName, one.content]));
    const delivered = textsOf(PHOTOS.filter(({ to }) => to.length > 0));
    expect(await textsIn(scene.truth.subscribersFiles, delivered)).toEqual(delivered);
    expect(await holders((contents) => textsIn(contents, textsOf(PHOTOS)))).toEqual(NOBODY);
  });

  test('the original of a publication with a price, which its readers lack too', async () => {
    const originals = PHOTOS.map(({ original }) => original);
    expect(await textsIn(scene.truth.subscribersFiles, originals)).toEqual([]);
    expect(await holders((contents) => textsIn(contents, originals))).toEqual(NOBODY);
  });

  test("the key that makes tokens, or a piece of a mailbox's key", async () => {
    const { publisher, laterLetter, subscribers } = scene;
    const pieces = DESKS.flatMap((desk) => leavesOf(subscribers[desk].key.policy));
    const secrets = [publisher.letter.tagKey, laterLetter.tagKey, ...pieces.map(({ D }) => D)];
    const owned = [json([publisher, laterLetter]), ...scene.truth.subscribersFiles];
    expect(await secretsIn(owned, secrets)).toEqual(distinct(secrets));
    expect(await holders((contents) => secretsIn(contents, secrets))).toEqual(NOBODY);
  });

  test("but the same search finds a publisher's name in each", async () => {
    expect(await holders((contents) => textsIn(contents, [PIA]))).toEqual({
      matcher: [PIA],
      unshuffler: [PIA],
      evaluator: [PIA],
    });
  });
});

describe('each broker keeps to its own part', () => {
  test('only the matcher holds tokens', async () => {
    const tokens = distinct([...poolOf(scene.honest.matcher), ...poolOf(scene.later.matcher)]);
    const found = await holders((contents) => secretsIn(contents, tokens));
    expect(found).toEqual({ ...NOBODY, matcher: tokens });
  });

  test('only the unshuffler holds the shuffle key', async () => {
    const keys = [scene.honest, scene.later].map(({ unshuffler }) => {
      const fields = new Fields(unshuffler.openedPart, 'The part');
      fields.uint32();
      return fields.framed().toString('hex');
    });
    const found = await holders((contents) => secretsIn(contents, keys));
    expect(found).toEqual({ ...NOBODY, unshuffler: keys.toSorted() });
  });

  test("only the evaluator holds mailboxes' names and gates", async () => {
    const names = DESKS.map((desk) => scene.truth.identities[desk].fingerprint);
    const texts = distinct([...names, '{"op":"leaf","leaf":']);
    const found = await holders((contents) => textsIn(contents, texts));
    expect(found).toEqual({ ...NOBODY, evaluator: texts });
  });

  test('whoever listens between them gets no token, gate or hit', async () => {
    const { matcher, unshuffler, evaluator } = scene.planted;
    const wire = [matcher, unshuffler, evaluator].flatMap(({ calls }) => calls.flatMap(bytesOf));
    expect(await textsIn(wire, [PIA, '{"op":"leaf","leaf":'])).toEqual([PIA]);
    expect(await secretsIn(wire, poolOf(matcher))).toEqual([]);

    // Hits are too short to seek, so the nonce of the header that is sealed with them stands in.
    for (const { calls, bytes, arrivals } of [unshuffler, evaluator]) {
      const posted = calls.filter(({ method }) => method === 'POST').flatMap(bytesOf);
      const nonces = distinct(arrivals.map(({ header }) => header.nonce.toString('hex')));
      expect(await secretsIn(bytes, nonces)).toEqual(nonces);
      expect(await secretsIn(posted, nonces)).toEqual([]);
    }
  });

  test("a broker's keys open its own part, and no other's", async () => {
    const opened = [];
    for (const opener of ROLES) {
      for (const role of ROLES) {
        const [{ identity }, { sealedPart }] = [scene.honest[opener], scene.honest[role]];
        const content = await unseal(identity, partPurpose(role, 1), sealedPart, '').catch(
          () => undefined,
        );
        if (content) opened.push([opener, role]);
      }
    }
    expect(opened).toEqual(ROLES.map((role) => [role, role]));
  });
});

describe('padding', () => {
  test("the mailboxes' letters have one size, though their filters do not", () => {
    const sizes = [...scene.honest.evaluator.part.letters.values()].map(({ length }) => length);
    expect(sizes).toEqual(DESKS.map(() => sizes[0]));
  });

  test('a header shows only roughly how many tags it has', () => {
    const sizes = scene.honest.matcher.arrivals.map(({ header }) => header.marks.length);
    expect(sizes).toEqual(PHOTOS.map(() => 256 * 16));
  });
});

describe('a new epoch', () => {
  test('shares no token with the one before, though the filters are the same', () => {
    const [before, after] = [poolOf(scene.honest.matcher), poolOf(scene.later.matcher)];
    expect(new Set(after).size).toBe(new Set(before).size);
    expect(after.filter((token) => before.includes(token))).toEqual([]);
  });

  test("is closed to a publisher's old letter and a subscriber's old key", async () => {
    const [before, after] = [scene.honest, scene.later].map(({ matcher }) => matcher.arrivals[0]!);
    const tokens = [...glossaryOf(scene.publisher.letter).keys()];
    expect(tokens.some((token) => carries(before!.header, token))).toBe(true);
    expect(tokens.some((token) => carries(after!.header, token))).toBe(false);

    const { key } = scene.subscribers.spy;
    expect(await titleUnder(key, before!)).toBe(PHOTOS[0]!.title);
    expect(await titleUnder(key, after!)).toBeUndefined();
  });
});

test("all the subscribers' keys together do not open a file that matches none", async () => {
  const keys = DESKS.map((desk) => scene.subscribers[desk].key);
  const { arrivals } = scene.honest.evaluator;

  // Every piece that the header has a point for, in every combination, with each key's randomness.
  // No filter here repeats a tag, so a key has one `R`.
  async function titlesByPooling(index: number) {
    const arrival = arrivals[index]!;
    const pieces = keys.flatMap((key, owner) =>
      leavesOf(key.policy)
        .filter(({ token }) => carries(arrival.header, token))
        .map((leaf) => leafGate({ ...leaf, use: owner })),
    );
    const R = keys.map((key) => key.R[0]!);
    const titles = [];
    for (let chosen = 1; chosen < 2 ** pieces.length; chosen++) {
      const of = pieces.filter((_, at) => (chosen >> at) & 1);
      const pooled: AbeKey = { policy: { op: 'and', of }, R };
      titles.push(await titleUnder(pooled, arrival));
    }
    return { pieces: pieces.length, titles: distinct(titles.flatMap((title) => title ?? [])) };
  }

  const unwanted = PHOTOS.findIndex(({ to }) => to.length === 0);
  expect(await titlesByPooling(unwanted)).toEqual({ pieces: 3, titles: [] });
  expect((await titlesByPooling(PHOTOS.length - 1)).titles).toEqual([PHOTOS.at(-1)!.title]);
});

describe('no coalition is told who owns a mailbox', () => {
  const everything = () => [
    ...seenBy(...ROLES),
    json([scene.publisher, scene.laterLetter, scene.subscribers]),
  ];

  test("only the authority has the owner's name", async () => {
    expect(await markersIn(scene.truth.authorityFiles, OWNERS)).toEqual(DESKS.toSorted());
    expect(await markersIn(everything(), OWNERS)).toEqual([]);
  });

  test("only the evaluator has a mailbox's public keys, and nobody what its owner calls it", async () => {
    const others = [...seenBy('matcher', 'unshuffler'), json([scene.publisher, scene.laterLetter])];
    for (const kind of ['sign', 'box'] as const) {
      const keys = byDesk((desk) => scene.truth.identities[desk].keys[kind]);
      const raw = Object.values(keys).map((key) => Buffer.from(key, 'base64url').toString('hex'));
      expect(await secretsIn(seenBy('evaluator'), raw)).toEqual(distinct(raw));
      expect(await secretsIn(others, raw)).toEqual([]);
    }
    expect(await markersIn([json(scene.truth.folders)], NICKNAMES)).toEqual(DESKS.toSorted());
    expect(await markersIn(everything(), NICKNAMES)).toEqual([]);
  });

  test("a reader sends the mailbox's name, a position and its proof, and no account", () => {
    const reads = scene.honest.evaluator.calls.filter(({ path }) => path.includes('/entries/'));
    const forms = reads.map(({ method, path, headers, body }) =>
      [method, path.replace(/\/\d+/, '/N'), ...Object.keys(headers).sort(), body.length].join(' '),
    );
    expect(distinct(forms)).toEqual([
      'GET /v1/blind/entries/N/body blind-proof blind-recipient connection host 0',
      'GET /v1/blind/entries/N?wait=0 blind-proof blind-recipient connection host 0',
    ]);
  });
});
