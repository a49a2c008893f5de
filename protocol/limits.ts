export const KIB = 1024;
export const MIB = 1024 * KIB;

/** Lengths of text are in UTF-16 code units, so that none takes more than three bytes. */
export const LIMITS = {
  uploadBytes: 512 * MIB,
  sidecarBytes: 16 * MIB,
  pixels: 300_000_000,
  jsonBodyBytes: 256 * KIB,

  nameLength: 40,
  passwordMinLength: 8,
  passwordLength: 1024,
  workingKeys: 1000,
  /** A key's own, and those of the keys that it came from. */
  monthlyLimitsPerKey: 4,
  labelLength: 100,
  referenceLength: 200,
  reasonLength: 500,
  useLength: 2000,
  territoryLength: 200,
  durationDays: 36_500,

  fileNameLength: 255,
  titleLength: 500,
  captionLength: 8000,
  creatorLength: 500,
  creditLength: 500,
  copyrightLength: 1000,
  instructionsLength: 2000,
  usageTermsLength: 2000,
  /** Of an event, a place, a job id or a person's name. */
  detailLength: 200,
  people: 100,
  peopleLength: 2000,
  keywords: 300,
  keywordsLength: 8000,

  topicsPerAsset: 10,
  topicsEverPerAsset: 30,
  /** Not counting those that only change prices. */
  versionsPerAsset: 100,
  repricingsPerAsset: 500,
  topicsPerFilter: 20,
  topicLength: 80,
  topicDepth: 4,
  topics: 500,
  queryLength: 500,
  filterLength: 1000,
  filterDepth: 10,
  filterConditions: 100,
  subscriptions: 100,
  waitSeconds: 60,

  price: 1_000_000_000,
  mint: 1_000_000_000_000,
  pendingPayouts: 20,
  payoutsPerRun: 500,
  coinChanges: 200,
  bankFileBytes: 5 * MIB,
  bankFileRows: 20_000,
  /** Minting these stays within an account's requests for one minute. */
  bankFilePayments: 2000,
  lifetimeMints: Number.MAX_SAFE_INTEGER,

  pageItems: 500,
  defaultPageItems: 50,
  /** In one call. With a step of the gateway's own, they fit in one transaction. */
  requestsAtOnce: 199,

  /** A chaincode server drops its connection at 4 MiB, so every message stays under half that. */
  messageBytes: 2 * MIB,
  batchItems: 200,
  batchBytes: 512 * KIB,

  proofLifetimeMs: 5 * 60_000,
  requestLifetimeMs: 10 * 60_000,
  /** Long enough to sign off line. A request that was held back must not stay good for ever. */
  longestRequestLifetimeMs: 24 * 60 * 60_000,
  clockSkewMs: 60_000,
} as const;
