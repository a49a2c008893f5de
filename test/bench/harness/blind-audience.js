// Different filters of exactly ten leaves, and a photo that 1% of them match.
const { NO_TEXT } = require('../../../dist/protocol/asset');
const { INITIAL_TOPICS } = require('../../../dist/protocol/topic');

const LEAVES = 10;
const MATCH_EVERY = 100;

const MAILBOXES = {
  flag: '--mailboxes',
  help: 'blind, brokers: the subscriptions, of 10 leaves each',
  least: 100,
  tiny: 8,
  usual: 10_000,
};

function filterAt(index) {
  const isMatch = index % MATCH_EVERY === 0;
  const topic = isMatch ? 'sport' : INITIAL_TOPICS[index % INITIAL_TOPICS.length];
  const story = `story${index} OR team${index % 500} OR "cup ${index}" OR ${isMatch ? 'goal' : 'foul'}`;
  const place = `keyword = zurich OR keyword = city${index % 50} OR credit = desk${index % 7}`;
  return `topic = ${topic} AND (${story}) AND (${place}) AND kind = photo AND NOT rival${index}`;
}

const filtersOf = (count) => Array.from({ length: count }, (_, index) => filterAt(index));
const matchesAmong = (count) => Math.ceil(count / MATCH_EVERY);

const photoOf = (id, bytes) => ({
  ...NO_TEXT,
  ...{ id, version: 1, photographer: 'pia', kind: 'photo', fileName: 'DSC_4711.jpg' },
  ...{ bytes, format: 'jpeg', width: 6000, height: 4000, topics: ['sport'] },
  caption:
    'The captain heads the winning goal in the last minute of extra time, watched by the keeper and two defenders, during the final in Zurich on Sunday',
  ...{ keywords: ['football', 'final', 'Zurich', 'header'], creator: 'Pia', credit: 'Freelance' },
  prices: { editorial: 50, commercial: 200, exclusive: 2000 },
  ...{ takenAt: '2027-01-31T17:45:00+01:00', embargo: null, reason: null, editedBy: null },
  ...{ publishedAt: '2027-01-31T17:00:00.000Z', updatedAt: '2027-01-31T17:00:00.000Z' },
});

module.exports = { filtersOf, LEAVES, MAILBOXES, matchesAmong, photoOf };
