/**
 * Who wants what and what is published, worked out with none of the product's code. It is the truth
 * that deductions are held against, so no deduction may import it.
 *
 * Every word has twelve letters or more, so that a search never finds one in random bytes.
 */
import { newMarker } from './markers';

export const TOPICS = ['architecture', 'entertainment', 'transportation'];
export const [PIA, QUENTIN] = ['pia-lindqvist', 'quentin-okafor'];

/** In no dictionary, and in no publication. */
export const CODENAME = newMarker();

export const MAILBOXES = {
  travel: {
    filter: 'topic = transportation AND (thunderstorm OR demonstration)',
    gates: 'and(topic:transportation or(words:thunderstorm words:demonstration))',
  },
  news: {
    filter: 'demonstration AND NOT advertisement AND NOT topic = entertainment',
    gates: 'and(words:demonstration !words:advertisement not:entertainment)',
  },
  thrifty: {
    filter: 'topic = architecture AND editorial <= 20',
    gates: 'and(topic:architecture or(editorial>>4=0 editorial>>2=4 editorial>>0=20))',
  },
  fan: { filter: `photographer = ${PIA}`, gates: `photographer:${PIA}` },
  /** No honest publication has either word. */
  sleuth: {
    filter: `whistleblower AND ${CODENAME}`,
    gates: `and(words:whistleblower words:${CODENAME})`,
  },
  /** The subscriber who colludes. */
  spy: {
    filter: '(thunderstorm AND NOT advertisement) OR (topic = architecture AND inauguration)',
    gates:
      'or(and(words:thunderstorm !words:advertisement) and(topic:architecture words:inauguration))',
  },
};
export type Desk = keyof typeof MAILBOXES;
export const DESKS = Object.keys(MAILBOXES) as Desk[];

export const byDesk = <T>(value: (desk: Desk) => T) =>
  Object.fromEntries(DESKS.map((desk) => [desk, value(desk)])) as Record<Desk, T>;

/** What the authority alone is told, and what each subscriber calls its mailbox at home. */
export const OWNERS = byDesk(newMarker);
export const NICKNAMES = byDesk(newMarker);

function photo(by: string, topics: string[], caption: string, editorial: number, to: Desk[]) {
  // With a price, what travels is a preview. That of a plain file is a line that names it.
  const fileName = newMarker() + 'x'.repeat(editorial);
  const content = `${fileName} is for sale, and has no preview.\n`;
  const markers = { title: newMarker(), fileName, content, original: newMarker() };
  return { by, topics, caption, editorial, to, ...markers, bytes: content.length };
}
export type Photo = ReturnType<typeof photo>;

/** No two tags of the filters are in exactly the same photos, except the sleuth's. */
export const PHOTOS = [
  photo(PIA, ['transportation'], 'thunderstorm demonstration', 10, [
    'travel',
    'news',
    'fan',
    'spy',
  ]),
  photo(QUENTIN, ['architecture'], 'inauguration', 18, ['thrifty', 'spy']),
  photo(PIA, ['entertainment'], 'thunderstorm advertisement', 40, ['fan']),
  photo(QUENTIN, ['architecture'], 'inauguration demonstration', 20, ['news', 'thrifty', 'spy']),
  photo(QUENTIN, ['transportation'], 'championship inauguration', 33, []),
  photo(PIA, ['entertainment', 'transportation'], 'demonstration', 12, ['travel', 'fan']),
  photo(PIA, ['architecture'], 'thunderstorm', 50, ['fan', 'spy']),
  photo(QUENTIN, ['entertainment'], 'thunderstorm negotiations', 7, ['spy']),
];

const LEAF = /[^\s()!]+[:=][^\s()]+/g;

/** From left to right, whether negated or not. */
export const tagsIn = (desk: Desk): string[] => MAILBOXES[desk].gates.match(LEAF) ?? [];

/** Its gates, with something else in the place of each tag. */
export const gatesWith = (desk: Desk, label: (tag: string) => string): string =>
  MAILBOXES[desk].gates.replace(LEAF, label);

function has({ by, topics, caption, editorial }: Photo, tag: string): boolean {
  const [, dropped, prefix] = /^editorial>>(\d+)=(\d+)$/.exec(tag) ?? [];
  if (prefix) return editorial >> Number(dropped) === Number(prefix);
  return [
    `photographer:${by}`,
    ...TOPICS.map((topic) => (topics.includes(topic) ? `topic:${topic}` : `not:${topic}`)),
    ...caption.split(' ').map((word) => `words:${word}`),
  ].includes(tag);
}

/** A digit for each photo: whether it has the tag. */
export const trueHistory = (tag: string): string =>
  PHOTOS.map((one) => Number(has(one, tag))).join('');
