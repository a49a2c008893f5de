// What people look for in the archive, and the answers, which are worked out without the index.
const archive = require('./archive');

const { BARGAIN, BUSY_SELLER, PHOTOGRAPHER_NAMES, subjectOf, takenNear, topicWord, word } = archive;

const PAGE_ITEMS = 50;

/** Places and times are at the same share of each market's history. */
function searchesIn({ assets, marks }) {
  const share = (part) => Math.floor(assets * part);
  const markAt = (part) => marks.findLast(({ index }) => index <= share(part)).at;
  const day = (part, days = 0) => takenNear(share(part) + days * 720).slice(0, 10);
  return {
    'no words': {},
    'a very common word': { q: word(0) },
    'an uncommon word': { q: word(1000) },
    'a rare word': { q: subjectOf(7) },
    'an unknown word': { q: 'xylophone' },
    'two words': { q: `${word(5)} ${word(40)}` },
    'a common and a rare word': { q: `${word(0)} ${subjectOf(7)}` },
    'two words that never meet': { q: `${topicWord('sport', 10)} ${topicWord('politics', 10)}` },
    'a phrase': { q: `"${word(1)} ${word(2)}"` },
    'an event': { event: archive.eventOf(7) },
    'a topic': { topic: 'politics' },
    'the busy photographer': { photographer: BUSY_SELLER },
    'another photographer': { photographer: PHOTOGRAPHER_NAMES[9] },
    'a price limit': { maxPrice: 100 },
    'a price that few meet': { maxPrice: BARGAIN.price },
    'a price that none meets': { maxPrice: BARGAIN.price - 1 },
    'published lately': { from: markAt(0.9) },
    'published in a past period': { from: markAt(0.25), to: markAt(0.5) },
    'taken on one day': { takenFrom: day(0.5), takenTo: day(0.5, 1) },
    'taken long ago': { takenTo: '2010-01-01' },
    'word, topic, price and date': { q: word(3), topic: 'sport', maxPrice: 100, to: markAt(0.75) },
    'a much later page': { q: word(0), after: share(0.5) },
  };
}

/** `text` has a space around each word, and a bar between fields. */
function matcherFor(query, marks) {
  const { q = '', topic, photographer, maxPrice = Infinity, after = Infinity } = query;
  const { event, takenFrom = '0', takenTo = '9' } = query;
  const indexAt = (time) => marks.find(({ at }) => at === time)?.index;
  const first = indexAt(query.from) ?? 0;
  // A photo's cursor is its index plus 1.
  const end = Math.min(indexAt(query.to) ?? Infinity, after - 1);
  const phrases = (q.match(/"[^"]+"|\S+/g) ?? []).map((part) => ` ${part.replaceAll('"', '')} `);
  return (index, photo, text) =>
    index >= first &&
    index < end &&
    (!event || photo.event === event) &&
    (!topic || photo.topics.includes(topic)) &&
    (!photographer || photo.photographer === photographer) &&
    photo.prices.editorial <= maxPrice &&
    photo.takenAt >= takenFrom &&
    photo.takenAt < takenTo &&
    phrases.every((phrase) => text.includes(phrase));
}

/** Each search with the file names that it must find first: a page of them, and one more. */
function answeredSearches(market) {
  const searches = Object.entries(searchesIn(market)).map(([name, query]) => ({
    name,
    query,
    matches: matcherFor(query, market.marks),
    found: [],
  }));
  for (let index = market.assets - 1; index >= 0; index--) {
    const photo = archive.photoAt(index);
    const text = ` ${[photo.title, photo.caption, ...photo.keywords].join(' | ')} `;
    for (const { matches, found } of searches) {
      if (found.length <= PAGE_ITEMS && matches(index, photo, text)) found.push(photo.fileName);
    }
  }
  return searches.map(({ name, query, found }) => ({ name, query, found }));
}

module.exports = { PAGE_ITEMS, answeredSearches };
