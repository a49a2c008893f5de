// A made-up press archive. Each photo follows from its number, so none has to be kept in memory.
const { createHash } = require('node:crypto');
const { NO_TEXT } = require('../../../dist/protocol/asset');
const { INITIAL_TOPICS } = require('../../../dist/protocol/topic');
const { tiny } = require('./tiny');

const PHOTOGRAPHERS = tiny(500, 20);
const CUSTOMERS = tiny(2000, 40);
/** One shoot in this many is the busy seller's, and one order in this many the busy customer's. */
const BUSY_ONE_IN = 5;
const SHOOT_PHOTOS = 20;
const VOCABULARY = 50_000;
const TOPIC_VOCABULARY = 300;
const BARGAIN = { price: 10, oneIn: 500 };

const DAY_MS = 86_400_000;
const FIRST_TAKEN_MS = Date.parse('2024-01-01T00:00:00Z');
const TAKEN_EVERY_MS = 120_000;
/** One shoot in this many was taken in the thirty years before the archive began. */
const HISTORIC_ONE_IN = 20;

const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((first) => [...'aeiou'].map((v) => first + v));

/** Numbers from 0 up to 1, which are the same for the same seed (SplitMix32). */
function randomFrom(seed) {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** A rank below `count`, by Zipf's law: the tenth is drawn about a tenth as often as the first. */
function skewed(random, count) {
  return Math.floor((count + 1) ** random()) - 1;
}

/** Common words are short, as in a real language. */
function word(rank) {
  const rest = Math.floor(rank / SYLLABLES.length);
  return SYLLABLES[rank % SYLLABLES.length] + (rest > 0 ? word(rest) : '');
}

const topicWord = (topic, rank) => topic.slice(0, 3) + word(rank);
/** The name of a person or place that only this shoot shows. */
const subjectOf = (shoot) => `${word(shoot)}son`;
const eventOf = (shoot) => `Event${shoot}`;
const photographerName = (rank) => `photographer-${rank}`;
const customerName = (rank) => `customer-${rank}`;
const fileNameAt = (index) => `IMG_${index}.jpg`;
const originalAt = (index) => Buffer.from(`The original of photo ${index}`);
const cameraClock = (ms) => new Date(ms).toISOString().slice(0, 19);
const takenNear = (index) => cameraClock(FIRST_TAKEN_MS + index * TAKEN_EVERY_MS);

function shootAt(shoot) {
  const random = randomFrom(-1 - shoot);
  const seller = shoot % BUSY_ONE_IN === 0 ? 0 : 1 + skewed(random, PHOTOGRAPHERS - 1);
  const anyTopic = () => INITIAL_TOPICS.at(-1 - skewed(random, INITIAL_TOPICS.length));
  const isHistoric = random() < 1 / HISTORIC_ONE_IN;
  return {
    photographer: photographerName(seller),
    topics: [...new Set(random() < 0.3 ? [anyTopic(), anyTopic()] : [anyTopic()])],
    price: 20 + 10 * skewed(random, 50),
    ageMs: isHistoric ? random() * 30 * 365 * DAY_MS : 0,
  };
}

/** Photos come in shoots, which share a photographer, topics, a subject and a price. */
function photoAt(index) {
  const shoot = Math.floor(index / SHOOT_PHOTOS);
  const { photographer, topics, price, ageMs } = shootAt(shoot);
  const random = randomFrom(index);
  const ofTopic = () => topicWord(topics[0], skewed(random, TOPIC_VOCABULARY));
  const anyWord = () => (random() < 0.1 ? ofTopic() : word(skewed(random, VOCABULARY)));
  const some = (least, most, draw) =>
    Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, draw);
  const editorial = random() < 1 / BARGAIN.oneIn ? BARGAIN.price : price;
  return {
    photographer,
    title: [subjectOf(shoot), ...some(2, 5, anyWord)].join(' '),
    caption: some(12, 50, anyWord).join(' '),
    keywords: [...new Set(some(2, 8, ofTopic))],
    event: eventOf(shoot),
    fileName: fileNameAt(index),
    takenAt: `${cameraClock(FIRST_TAKEN_MS + index * TAKEN_EVERY_MS - ageMs)}+01:00`,
    topics,
    prices: { editorial, commercial: 4 * price, exclusive: 40 * price },
  };
}

/** The input of `asset.publish`, who signs it, and what a gateway would find in its file. */
function publicationAt(index) {
  const { photographer, ...described } = photoAt(index);
  const publication = {
    kind: 'photo',
    sha256: createHash('sha256').update(originalAt(index)).digest('hex'),
    bytes: originalAt(index).length,
    format: 'jpeg',
    width: 6000,
    height: 4000,
    ...NO_TEXT,
    creator: photographer,
    copyright: `© ${photographer}`,
    embargo: null,
    cover: null,
    ...described,
  };
  const [picture, look] = ['picture', 'look'].map((what) =>
    createHash('sha256').update(`${what} ${index}`).digest('hex'),
  );
  return { photographer, publication, found: { picture, look } };
}

function drawCustomer(random) {
  return customerName(random() < 1 / BUSY_ONE_IN ? 0 : 1 + skewed(random, CUSTOMERS - 1));
}

module.exports = {
  BARGAIN,
  BUSY_CUSTOMER: customerName(0),
  BUSY_SELLER: photographerName(0),
  CUSTOMER_NAMES: Array.from({ length: CUSTOMERS }, (_, rank) => customerName(rank)),
  PHOTOGRAPHER_NAMES: Array.from({ length: PHOTOGRAPHERS }, (_, rank) => photographerName(rank)),
  SHOOT_PHOTOS,
  drawCustomer,
  eventOf,
  fileNameAt,
  originalAt,
  photoAt,
  publicationAt,
  randomFrom,
  subjectOf,
  takenNear,
  topicWord,
  word,
};
