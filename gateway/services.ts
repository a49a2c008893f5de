import type { Ledger } from '../network/ledger';
import type { MarketReader } from '../network/market';
import type { LedgerKind } from '../protocol/http/status';
import type { PasswordGuesses } from './accounts/password-guesses';
import type { MintRelay } from './admin/mint-relay';
import type { LostOriginals } from './assets/lost-originals';
import type { Quota } from './assets/quota';
import type { Spool } from './assets/spool';
import type { Background } from '../support/background';
import type { Notices } from './changes/notices';
import type { RefundRelay } from './changes/refund-relay';
import type { RequestCommitter } from './commit/tracking-outcome';
import { type Decoders } from './decoders/decoders';
import type { LiveFeed } from './feed/live-feed';
import type { LiveReaders } from './feed/live-readers';
import type { UnreadCounts } from './feed/unread';
import type { RateLimits } from './http/rate-limits';
import type { Slots } from './http/slots';
import type { Metrics } from './metrics/metrics';
import type { Inboxes } from './orders/inboxes';
import type { LicenceCounts } from './orders/licence-counts';
import { type Eraser } from './rights/eraser';
import { type LookAlikes } from './rights/look-alikes';
import type { SealedBroker } from './sealed/broker';
import type { Catalogue } from './search/catalogue';
import type { Parts } from './uploads/parts';
import type { SftpAddress } from '../protocol/http/cameras';
import type { Stores } from '../store';

/** What the routes work with. None of it holds anything that the ledger and the store do not. */
export interface Services {
  network: string;
  ledgerKind: LedgerKind;
  registration: 'open' | 'closed';
  reader: MarketReader;
  attest: Ledger['attest'];
  committer: RequestCommitter;
  store: Stores;
  lostOriginals: LostOriginals;
  spool: Spool;
  parts: Parts;
  /** Where cameras connect, if this gateway takes them. */
  sftpAddress?: (() => SftpAddress) | undefined;
  decoders: Decoders;
  /** In PEM: the certificates whose signers of Content Credentials are trusted. */
  trustAnchors: string | undefined;
  lookAlikes: LookAlikes;
  eraser: Eraser;
  quota: Quota;
  catalogue: Catalogue;
  liveFeed: LiveFeed;
  liveReaders: LiveReaders;
  unread: UnreadCounts;
  notices: Notices;
  sealedBroker: SealedBroker;
  mintRelay: MintRelay;
  refundRelay: RefundRelay;
  inboxes: Inboxes;
  licenceCounts: LicenceCounts;
  rateLimits: RateLimits;
  passwordGuesses: PasswordGuesses;
  readerSlots: Slots;
  uploadSlots: Slots;
  metrics: Metrics;
  background: Background;
}
