import { type Asset, NO_CREDENTIALS, NO_TEXT } from '../../protocol/asset';
import { hashTerms, INITIAL_SETTINGS, offerOf, type Receipt, termsFor } from '../../protocol/trade';

const AT = '2027-01-31T18:00:00.000Z';

const file = {
  kind: 'photo',
  sha256: '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08',
  bytes: 4_210_388,
  format: 'jpeg',
  width: 6000,
  height: 4000,
} as const;

const listing = {
  fileName: 'goal.jpg',
  caption: 'The winning goal, in the last minute of the final.',
  topics: ['sport'],
  prices: { editorial: 50, commercial: 200, exclusive: null },
};

const asset: Asset = {
  id: '7k2m9x4c1v8b5n3q6w0e',
  version: 1,
  status: 'available',
  photographer: 'pia',
  ...file,
  ...NO_TEXT,
  ...listing,
  embargo: null,
  cover: null,
  publishedAt: AT,
  updatedAt: AT,
  reason: null,
  editedBy: null,
  credentials: NO_CREDENTIALS,
};

const terms = termsFor(INITIAL_SETTINGS, offerOf(asset), 'editorial');
const offer = { licence: 'editorial', price: 50, terms, termsHash: hashTerms(terms) } as const;

const receipt: Receipt = {
  id: '3r8t1y6z4h0p9a2s5d7f',
  asset: asset.id,
  version: 1,
  sha256: file.sha256,
  ...offer,
  customer: 'cal',
  key: '5g1h7j3k9m2z8x4c6v0b',
  photographer: 'pia',
  fee: 0,
  reference: 'story-118',
  earlierLicences: null,
  issuedAt: AT,
  expiresAt: null,
  status: 'active',
  transaction: '2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae',
  request: 'eyJhbGciOiJFZERTQSIs…',
};

/** By operation id. A test checks each against its schema. */
export const EXAMPLES: Partial<Record<string, { body?: object; reply?: object }>> = {
  register: { body: { name: 'cal', password: 'a long secret', role: 'customer' } },
  logIn: { body: { name: 'cal', password: 'a long secret' } },
  addKey: { body: { label: 'newsroom CMS', scopes: ['read', 'download'] } },
  publish: { body: { file, ...listing }, reply: asset },
  getAsset: { reply: asset },
  correctAsset: { body: { caption: 'The equaliser.', reason: 'It was not the winning goal' } },
  killAsset: { body: { reason: 'The picture was staged' } },
  readFeed: {
    reply: { items: [{ cursor: 41, type: 'published', asset }], cursor: 41, more: false },
  },
  subscribe: { body: { name: 'desk', filter: 'topic = sport AND editorial < 100' } },
  acknowledge: { body: { cursor: 41 }, reply: { name: 'desk', cursor: 41 } },
  getOffers: {
    reply: {
      asset,
      offers: [offer],
      paused: null,
      earlierLicences: 0,
      held: [],
      bought: null,
      similar: [],
    },
  },
  buy: {
    body: { asset: asset.id, licence: 'editorial', price: 50, reference: 'story-118' },
    reply: receipt,
  },
  getWallet: {
    reply: {
      account: 'cal',
      balance: 450,
      onHold: 0,
      owes: 0,
      owed: 0,
      paymentCode: 'RF18539007547034',
      payTo: null,
    },
  },
  mint: { body: { account: 'cal', amount: 500, reference: 'bank-0001' } },
  requestPayout: { body: { amount: 50 } },
};
