import { join } from 'node:path';
import type { Logger } from 'pino';
import { skippedTo } from '../chaincode/photos/tables';
import type { Ledger } from '../network/ledger';
import { MarketReader, networkIdOf } from '../network/market';
import { PasswordGuesses } from './accounts/password-guesses';
import { MintRelay } from './admin/mint-relay';
import { LostOriginals } from './assets/lost-originals';
import { startHashingOldPictures } from './assets/old-pictures';
import { DEFAULT_QUOTA_BYTES, Quota } from './assets/quota';
import { Spool } from './assets/spool';
import { UsageTallies } from './assets/usage';
import { RecentSigners } from './auth/recent-signers';
import { Background } from '../support/background';
import { Notices } from './changes/notices';
import { RefundRelay } from './changes/refund-relay';
import { Committer, type CommitTiming } from './commit/committer';
import { Decoders } from './decoders/decoders';
import { LiveFeed } from './feed/live-feed';
import { LiveReaders } from './feed/live-readers';
import { UnreadCounts } from './feed/unread';
import { followFacts } from './follow-facts';
import { type Capacity, capacityFor } from './http/capacity';
import { RateLimits, type Rates } from './http/rate-limits';
import { accountSlots } from './http/slots';
import { Metrics } from './metrics/metrics';
import { Inboxes } from './orders/inboxes';
import { IssuedReceipts } from './orders/issued-receipts';
import { LicenceCounts } from './orders/licence-counts';
import { OfferLookups } from './orders/offer-lookups';
import { Eraser } from './rights/eraser';
import { KnownLooks } from './rights/known-looks';
import { LookAlikes } from './rights/look-alikes';
import { SealedBroker } from './sealed/broker';
import { Catalogue } from './search/catalogue';
import { SearchIndex } from './search/search-index';
import type { Services } from './services';
import { Parts as UploadParts } from './uploads/parts';
import type { Stores } from '../store';

const RECOVERY_MS = 5000;
const EXPIRY_MS = 1000;
const SWEEP_MS = 10 * 60_000;

export interface Parts {
  ledger: Ledger;
  ledgerKind: Services['ledgerKind'];
  store: Stores;
  /** For the search index and files on their way, all of which may be lost. */
  dataDir: string;
  registration: Services['registration'];
  rates: Rates | null;
  quotaBytes?: number | undefined;
  decoderBytes?: number | undefined;
  trustAnchors?: string | undefined;
  capacity?: Capacity;
  metrics?: Metrics;
  log: Logger;
  timing?: CommitTiming;
}

interface Assembled extends Services {
  /** Only for a store that is known to be this market's. */
  startUpkeep(): void;
  close(): Promise<void>;
}

/** Puts the gateway's services together and starts their background work. */
export async function assemble(parts: Parts): Promise<Assembled> {
  const { ledger, ledgerKind, store, dataDir, registration, trustAnchors, log } = parts;
  const network = await networkIdOf(ledger);
  const spool = await Spool.open(join(dataDir, 'spool'));
  const uploadParts = await UploadParts.open(join(dataDir, 'parts'), spool);
  const tallies = await UsageTallies.open(store, dataDir);
  const reader = new MarketReader(ledger);
  // An index from before a restore lists assets that the ledger has lost.
  const history = `${network} ${(await reader.get(skippedTo.at())) ?? 0}`;
  const index = SearchIndex.open(join(dataDir, 'hyperpubsub-index.db'), history);

  const { capacity = capacityFor(parts.rates !== null), metrics = new Metrics() } = parts;
  const background = new Background(log);
  const committer = new Committer(metrics.countCommits(ledger), log, parts.timing);
  const catalogue = new Catalogue(reader, index, background.signal);
  const liveFeed = new LiveFeed(reader);
  const liveReaders = new LiveReaders(reader, background);
  const notices = new Notices(reader, committer);
  const sealedBroker = new SealedBroker(reader, store, background);
  const mintRelay = new MintRelay(reader, committer);
  const inboxes = new Inboxes(reader, committer, background);
  const issuedReceipts = new IssuedReceipts(reader);
  const licenceCounts = new LicenceCounts(reader);
  const lostOriginals = new LostOriginals(reader, committer, store, background);
  const refundRelay = new RefundRelay(reader, committer, inboxes);
  const decoders = new Decoders(parts.decoderBytes);
  const knownLooks = new KnownLooks(reader, index, background.signal);
  const lookAlikes = new LookAlikes(reader, licenceCounts, knownLooks);
  const quota = new Quota(tallies, parts.quotaBytes ?? DEFAULT_QUOTA_BYTES);
  const eraser = new Eraser({ reader, store, quota });
  const recentSigners = new RecentSigners(reader);
  const rateLimits = new RateLimits(parts.rates);

  background.repeat('relaying mints', RECOVERY_MS, () => mintRelay.recover());
  background.repeat('relaying refunds', RECOVERY_MS, () => refundRelay.recover());
  background.repeat('marking originals', RECOVERY_MS, () => lostOriginals.recordAll());
  background.repeat('routing sealed feeds', RECOVERY_MS, () => sealedBroker.refreshAll());
  background.repeat('ending expired streams', EXPIRY_MS, () => liveReaders.endExpired());
  background.repeat('sweeping abandoned parts', SWEEP_MS, uploadParts.sweep);
  background.repeat('probing the ledger', RECOVERY_MS, () => liveReaders.probe(liveFeed.update));

  const readOn = (): void => {
    background.once('reading the live feed', liveFeed.update);
    background.once('indexing', catalogue.update);
    background.once('reading looks', knownLooks.update);
  };
  followFacts(ledger, background, 'photos', {
    resume() {
      readOn();
      notices.wakeAll();
      eraser.markDue();
    },
    observe(facts) {
      committer.observe(facts);
      sealedBroker.observe(facts);
      if (facts.some(({ type }) => type === 'asset.redacted')) eraser.markDue();
      readOn();
      background.once('telling holders', () => notices.observe(facts));
    },
  });
  followFacts(ledger, background, 'trades', {
    resume: () => licenceCounts.forget(),
    observe: (facts) => licenceCounts.observe(facts),
  });
  followFacts(ledger, background, 'clients', {
    resume() {
      liveReaders.doubtAll();
      recentSigners.forget();
    },
    observe(facts) {
      liveReaders.observe(facts);
      recentSigners.observe(facts);
    },
  });

  return {
    network,
    ledgerKind,
    attest: ledger.attest?.bind(ledger),
    registration,
    reader,
    committer,
    store,
    spool,
    parts: uploadParts,
    decoders,
    trustAnchors,
    lookAlikes,
    eraser,
    quota,
    catalogue,
    liveFeed,
    liveReaders,
    unread: new UnreadCounts(reader),
    notices,
    sealedBroker,
    mintRelay,
    refundRelay,
    inboxes,
    issuedReceipts,
    offerLookups: new OfferLookups(reader, lostOriginals, issuedReceipts),
    licenceCounts,
    lostOriginals,
    recentSigners,
    rateLimits,
    passwordGuesses: new PasswordGuesses(parts.rates !== null),
    readerSlots: accountSlots(
      'streams and long polls',
      capacity.readers,
      capacity.readersPerAccount,
    ),
    uploadSlots: accountSlots('uploads', capacity.uploads, capacity.uploadsPerAccount),
    metrics,
    background,
    startUpkeep() {
      const needs = { reader, committer, store, spool, decoders, trustAnchors, background };
      startHashingOldPictures(needs);
      background.repeat('erasing redacted files', RECOVERY_MS, eraser.erase);
    },
    async close() {
      const stopped = background.stop();
      committer.close();
      await decoders.close();
      await stopped;
      index.close();
    },
  };
}
