/**
 * What each coalition learns: a `describe` for each row of the table, and test names that begin with
 * the column. M, U and E are the matcher, the unshuffler and the evaluator. A larger coalition also
 * learns all that its members do. What none of them learns is in coalitions-hidden.test.ts.
 */
import { ROLES } from '../../confidential/blind/charter';
import { evaluate } from '../../confidential/blind/stages';
import { tokenOf } from '../../confidential/blind/tokens';
import {
  CODENAME,
  type Desk,
  DESKS,
  gatesWith,
  PHOTOS,
  PIA,
  tagsIn,
  trueHistory,
} from '../support/blind-coalition-cast';
import {
  envelopeOf,
  gatesByMailbox,
  identify,
  ownGlossary,
  photographerHistories,
  plantedTags,
  poolOf,
  slotHistories,
  tagHistories,
  titleUnder,
  tokenHistory,
  tokensBySlot,
  translate,
  undoShuffle,
  wordHistories,
} from '../support/blind-coalition-deductions';
import { glossaryOf, readHeader } from '../support/blind-coalition-publisher';
import { playScene, type Scene } from '../support/blind-coalition-scene';
import {
  type PublisherView,
  publicationsIn,
  type SubscriberView,
  type View,
} from '../support/blind-coalition-views';

let scene: Scene;
let M: View<'matcher'>;
let U: View<'unshuffler'>;
let E: View<'evaluator'>;
let publisher: PublisherView;
let spy: SubscriberView;

beforeAll(async () => {
  scene = await playScene();
  ({ matcher: M, unshuffler: U, evaluator: E } = scene.honest);
  [publisher, spy] = [scene.publisher, scene.subscribers.spy];
}, 240_000);

// The truth, which only assertions use.
const SLOTS = 64;
const NEVER = '0'.repeat(PHOTOS.length);
const SPY_TAGS = ['words:thunderstorm', 'topic:architecture', 'words:inauguration'];
const SPY_HISTORIES = SPY_TAGS.map((tag) => [tag, trueHistory(tag)]);
const ENVELOPES = PHOTOS.map(({ by, bytes }) => ({ by, bytes }));
const LISTINGS = PHOTOS.map(({ topics, caption, editorial }) => ({ topics, caption, editorial }));

type Label = (tag: string) => string;
const only =
  (...tags: string[]): Label =>
  (tag) =>
    tags.includes(tag) ? tag : '?';
const guessable: Label = (tag) => (tag.includes(CODENAME) ? '?' : tag);
const trueToken: Label = (tag) => tokenOf(publisher.letter.tagKey, tag);
const ifEverHit =
  (label: Label): Label =>
  (tag) =>
    trueHistory(tag) === NEVER ? '?' : label(tag);

const nameOf = (desk: Desk) => scene.truth.identities[desk].fingerprint;
const trueLeaves = () => DESKS.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)).flatMap(tagsIn);
const trueSlots = (label: Label, padding = '?') =>
  Object.assign(Array<string>(SLOTS).fill(padding), trueLeaves().map(label));
const trueGates = (label: Label) =>
  Object.fromEntries(DESKS.map((desk) => [nameOf(desk), gatesWith(desk, label)]));
const receivedBy = <T>(byPhoto: T[]) =>
  Object.fromEntries(
    DESKS.map((desk) => [nameOf(desk), byPhoto.filter((_, at) => PHOTOS[at]!.to.includes(desk))]),
  );

const mapValues = <T, V>(record: Record<string, T>, change: (value: T) => V) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
const count = (labels: string[], label: string) => labels.filter((one) => one === label).length;
const readIds = () => spy.read.map(({ id }) => id);

describe('no broker', () => {
  const overheard = () => publicationsIn(M.calls);

  test('alone: a header shows its publisher and the size of its file', () => {
    expect(overheard().map(({ header }) => envelopeOf(header))).toEqual(ENVELOPES);
  });

  test("alone: a mailbox's name and an overheard request fetch no other entry", () => {
    const answers = ['letter', ...Array(4).fill('bad_signature')];
    expect(scene.peeked).toEqual(mapValues(receivedBy(ENVELOPES), () => answers));
  });

  test("with a publisher: a header's topics, numbers and guessable words, in their order", () => {
    expect(overheard().map(({ header }) => readHeader(publisher.letter, header))).toEqual(LISTINGS);
  });

  test('with a subscriber: which headers have each leaf of its key, delivered or not', () => {
    // Its key has no token for the word that its filter negates.
    expect(tagHistories(overheard(), ownGlossary(spy))).toEqual(SPY_HISTORIES);
  });
});

describe.each(ROLES)('any broker has every header and encrypted file: the %s', (role) => {
  const arrivals = () => scene.honest[role].arrivals;

  test("alone: every publication's publisher and size", () => {
    expect(arrivals().map(({ header }) => envelopeOf(header))).toEqual(ENVELOPES);
  });

  test("with a publisher: every publication's guessable tags", () => {
    expect(arrivals().map(({ header }) => readHeader(publisher.letter, header))).toEqual(LISTINGS);
  });

  test('with a subscriber: its leaves in every publication', () => {
    expect(tagHistories(arrivals(), ownGlossary(spy))).toEqual(SPY_HISTORIES);
  });

  test('with a subscriber: the files that only a negated word kept from it, and no others', async () => {
    const opened = await Promise.all(arrivals().map((one) => titleUnder(spy.key, one)));
    const delivered = spy.read.map(({ title }) => title);
    const withheld = PHOTOS.find(({ caption }) => caption === 'thunderstorm advertisement')!;
    expect(opened.filter((title) => title && !delivered.includes(title))).toEqual([withheld.title]);
  });
});

describe('M', () => {
  const histories = (arrivals = M.arrivals) =>
    poolOf(M).map((token) => tokenHistory(arrivals, token));

  test('alone: which leaves are equal, and which publications hit each', () => {
    const [pool, hits] = [poolOf(M), histories()];
    const learnt = pool.map((token, at) => `${count(pool, token)} × ${hits[at]}`);
    const truth = trueSlots(
      (tag) => `${count(trueLeaves(), tag)} × ${trueHistory(tag)}`,
      `1 × ${NEVER}`,
    );
    expect(learnt.sort()).toEqual(truth.sort());
  });

  test('alone: how many leaves name a photographer', () => {
    const learnt = identify(histories(), photographerHistories(M));
    expect(learnt.sort()).toEqual(trueSlots(only(`photographer:${PIA}`)).sort());
  });

  test('with a publisher: every guessable leaf and its count, with nothing planted', () => {
    const learnt = translate(poolOf(M), glossaryOf(publisher.letter));
    expect(learnt.sort()).toEqual(trueSlots(guessable).sort());
  });

  test('with a publisher: not which leaves belong together', () => {
    const learnt = translate(poolOf(M), glossaryOf(publisher.letter));
    const neighbours = (tags: string[]) => tags.slice(1).map((tag, at) => `${tags[at]} ${tag}`);
    const together = DESKS.flatMap((desk) =>
      neighbours(tagsIn(desk).filter((tag) => guessable(tag) !== '?')),
    );
    const adjacent = [...neighbours(learnt), ...neighbours(learnt.toReversed())];
    // A fair shuffle leaves all ten pairs side by side less than once in 10^10.
    expect(together).toHaveLength(10);
    expect(together.filter((pair) => !adjacent.includes(pair))).not.toEqual([]);

    // Nor can two epochs be laid side by side.
    const later = translate(poolOf(scene.later.matcher), glossaryOf(scene.laterLetter));
    expect(later).not.toEqual(learnt);
    expect(later.sort()).toEqual(learnt.sort());
  });

  test('with a subscriber: how many leaves equal each of its own', () => {
    const learnt = translate(poolOf(M), ownGlossary(spy));
    expect(learnt.sort()).toEqual(trueSlots(only(...SPY_TAGS)).sort());
    expect(SPY_TAGS.map((tag) => count(learnt, tag))).toEqual([2, 2, 1]);
  });

  test('with a subscriber: the token of a word that it has only read', () => {
    const read = M.arrivals.filter(({ header }) => readIds().includes(header.id));
    const guesses = identify(histories(read), wordHistories(spy));
    const learnt = poolOf(M).filter((_, at) => guesses[at] === 'words:demonstration');
    expect(learnt).toEqual(Array(2).fill(trueToken('words:demonstration')));
  });
});

describe('U, and M+U', () => {
  test('alone: U has the hits by slot', () => {
    expect(slotHistories(U)).toEqual(trueSlots(trueHistory, NEVER));
  });

  test('alone: U finds the slots that name a photographer', () => {
    const learnt = identify(slotHistories(U), photographerHistories(U));
    expect(learnt).toEqual(trueSlots(only(`photographer:${PIA}`)));
  });

  test('alone: M+U have the token of every slot', () => {
    expect(tokensBySlot(M, U).slice(0, trueLeaves().length)).toEqual(trueLeaves().map(trueToken));
  });

  test("with a publisher who plants: U has the guessable leaves by slot, a filter's side by side", () => {
    const learnt = plantedTags(scene.planted.unshuffler, publisher);
    expect(learnt).toEqual(trueSlots(guessable));
    for (const desk of DESKS) {
      expect(learnt.join(' ')).toContain(tagsIn(desk).map(guessable).join(' '));
    }
  });

  test('with a publisher: M+U have the same with nothing planted', () => {
    const learnt = translate(tokensBySlot(M, U), glossaryOf(publisher.letter));
    expect(learnt).toEqual(trueSlots(guessable));
  });

  test('with a subscriber: U finds the slots of its leaves by their hits', () => {
    const learnt = identify(slotHistories(U), tagHistories(U.arrivals, ownGlossary(spy)));
    expect(learnt).toEqual(trueSlots(only(...SPY_TAGS)));
  });

  test('with a subscriber: U finds the slots of a word that it has only read', () => {
    const guesses = identify(slotHistories(U, readIds()), wordHistories(spy));
    const word = only('words:demonstration');
    expect(guesses.map(word)).toEqual(trueSlots(word));
  });

  test('with a subscriber: M+U find the slots of its leaves by their tokens', () => {
    expect(translate(tokensBySlot(M, U), ownGlossary(spy))).toEqual(trueSlots(only(...SPY_TAGS)));
  });
});

describe('E, and U+E', () => {
  test("alone: each mailbox's gates and negations, and each leaf's hits", () => {
    expect(gatesByMailbox(E, slotHistories(E))).toEqual(trueGates(trueHistory));
  });

  test("alone: each mailbox's deliveries, and which files it fetches", () => {
    const ids = E.arrivals.map(({ header }) => header.id);
    const forEachMailbox = (find: (name: string) => string[]) =>
      Object.fromEntries(E.part.mailboxes.map(({ name }) => [name, find(name)]));
    const delivered = forEachMailbox((name) =>
      E.arrivals
        .filter(({ hits }) => evaluate(E.part.mailboxes, hits).some((one) => one.name === name))
        .map(({ header }) => header.id),
    );
    const fetched = forEachMailbox((name) =>
      E.calls
        .filter(({ headers }) => headers['blind-recipient'] === name)
        .flatMap(({ reply }) => ids.filter((_, at) => E.arrivals[at]!.body.equals(reply))),
    );
    expect(delivered).toEqual(receivedBy(ids));
    expect(fetched).toEqual(receivedBy(ids));
  });

  test('alone: which mailbox follows a photographer', () => {
    const learnt = identify(slotHistories(E), photographerHistories(E));
    expect(gatesByMailbox(E, learnt)).toEqual(trueGates(only(`photographer:${PIA}`)));
  });

  test('alone: a mailbox keeps its name and gates in the next epoch', () => {
    expect(gatesByMailbox(scene.later.evaluator)).toEqual(trueGates(() => '?'));
  });

  test('alone: U brings no hit that E lacks', () => {
    expect(slotHistories(U)).toEqual(slotHistories(E));
  });

  test("with a publisher who plants: every mailbox's filter, but for words she cannot guess", () => {
    const { evaluator } = scene.planted;
    const learnt = gatesByMailbox(evaluator, plantedTags(evaluator, publisher));
    expect(learnt).toEqual(trueGates(guessable));
    expect(learnt[nameOf('sleuth')]).toBe('and(words:whistleblower ?)');
  });

  test('with a publisher who only watches: the filters whose leaves have telling hits', () => {
    const known = tagHistories(E.arrivals, glossaryOf(publisher.letter));
    const learnt = gatesByMailbox(E, identify(slotHistories(E), known));
    expect(learnt[nameOf('travel')]).toBe(gatesWith('travel', guessable));
    expect(learnt[nameOf('sleuth')]).toBe('and(? ?)');
  });

  test('with a subscriber: which mailboxes share its leaves, and where', () => {
    const learnt = identify(slotHistories(E), tagHistories(E.arrivals, ownGlossary(spy)));
    expect(gatesByMailbox(E, learnt)).toEqual(trueGates(only(...SPY_TAGS)));
  });

  test('with a subscriber: which mailboxes want a word that it has only read', () => {
    const guesses = identify(slotHistories(E, readIds()), wordHistories(spy));
    const word = only('words:demonstration');
    expect(gatesByMailbox(E, guesses.map(word))).toEqual(trueGates(word));
  });
});

describe('M+E, and all three', () => {
  test('alone: M+E have tokens by mailbox, for the leaves that have been hit', () => {
    expect(gatesByMailbox(E, undoShuffle(M, E))).toEqual(trueGates(ifEverHit(trueToken)));
  });

  test('alone: all three have every token by mailbox', () => {
    expect(gatesByMailbox(E, tokensBySlot(M, U))).toEqual(trueGates(trueToken));
  });

  test('with a publisher: M+E have the leaves that have been hit, and by planting the rest', () => {
    const filters = ({ matcher, evaluator }: Scene['honest']) =>
      gatesByMailbox(
        evaluator,
        translate(undoShuffle(matcher, evaluator), glossaryOf(publisher.letter)),
      );
    expect(filters(scene.honest)).toEqual(trueGates(ifEverHit(guessable)));
    expect(filters(scene.planted)).toEqual(trueGates(guessable));
  });

  test('with a publisher: all three have every guessable filter, with nothing planted', () => {
    const learnt = translate(tokensBySlot(M, U), glossaryOf(publisher.letter));
    expect(gatesByMailbox(E, learnt)).toEqual(trueGates(guessable));
  });

  test('with a subscriber: M+E, and all three, find its leaves in every mailbox', () => {
    for (const tokens of [undoShuffle(M, E), tokensBySlot(M, U)]) {
      const learnt = translate(tokens, ownGlossary(spy));
      expect(gatesByMailbox(E, learnt)).toEqual(trueGates(only(...SPY_TAGS)));
    }
  });
});
