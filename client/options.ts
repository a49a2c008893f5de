import type { OpenRole, Scope } from '../protocol/account';
import type { PayoutStatus } from '../protocol/accounting';
import type { AssetKind } from '../protocol/asset';
import type { AssetChanges } from '../protocol/change';

export interface ClientOptions {
  /** Gateways of one market, tried in order. */
  gateways: readonly string[];
  /** Used as a signing key, and never sent. */
  token: string;
  /** The market's id. By default, that of the first gateway to answer. */
  network?: string;
  /** How long a gateway may stay silent before it is left. 30 s by default. */
  timeoutMs?: number;
  tls?: TlsOptions;
}

/** For `https:` gateways. Each is the content of a file in PEM, not its path. */
export interface TlsOptions {
  /** The authorities to trust, in place of the usual ones. */
  ca?: string | Buffer;
  /** A client certificate and its key, for gateways that ask for one. */
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface WriteOptions {
  /** A write repeated with the same id gets its first answer. By default, a new one. */
  requestId?: string;
}

export interface Registration {
  role: OpenRole;
  /** Without one, only a key can ever act for the account. */
  password?: string;
  /** A name for this client's key. */
  label?: string;
}

export interface Login {
  password: string;
  label?: string;
}

export interface KeyGrant {
  /** From `createToken`. Only its public half is sent. */
  token: string;
  label: string;
  scopes: Scope[];
  expiresAt?: string;
}

/** Text that is given wins over text in the file. At least one price is needed. */
export interface Listing {
  topics: string[];
  editorial?: number;
  commercial?: number;
  exclusive?: number;
  kind?: AssetKind;
  /** For kind `file`: the path of a picture from which its previews are made. */
  cover?: string;
  embargo?: string;
  fileName?: string;
  title?: string;
  caption?: string;
  keywords?: string[];
  creator?: string;
  credit?: string;
  copyright?: string;
  instructions?: string;
  usageTerms?: string;
  takenAt?: string;
}

export interface Filter {
  topics?: string[];
  /** Words that must all appear. */
  q?: string;
  photographer?: string;
}

/** Days or RFC 3339 times. `from` is inclusive and `to` exclusive. */
export interface Period {
  from?: string;
  to?: string;
}

export interface SearchFilter extends Filter, Period {
  /** As `from` and `to`, but of capture. With no zone, by the camera's clock. */
  takenFrom?: string;
  takenTo?: string;
  maxPrice?: number;
}

export interface FeedCriteria extends Filter {
  /** Such as `topic = sport AND (goal OR final) AND editorial < 100`. */
  filter?: string;
}

export interface Start {
  /** A cursor, or `latest` for only what comes from now on. */
  after?: number | 'latest';
}

export interface FeedFilter extends FeedCriteria, Start {}

interface Progress {
  /** Ends the loop, without an error, once the entry in hand is finished. */
  signal?: AbortSignal;
  /** Gives the cursor to go on from, whenever all up to it is finished. It is waited for. */
  onCursor?: (cursor: number) => void | Promise<void>;
}

export interface ReadOptions extends Progress {
  /** How many entries to fetch at a time. By default, the gateway decides. */
  pageItems?: number;
}

export interface Outage {
  error: Error;
  retryInMs: number;
}

export interface FollowOptions extends Progress {
  /** Called for each stream that opens, the first included. */
  onConnect?: (stream: { gateway: string; cursor: number }) => void;
  /** Called for each failure that will be tried again. */
  onOutage?: (outage: Outage) => void;
  /** How long a stream may go without a heartbeat. 35 s by default. */
  silenceMs?: number;
}

export interface SubscriptionReading extends Start {
  /** `false` leaves the subscription's cursor where it is. */
  acknowledge?: boolean;
}

/** What is left out stays as it is. `null`, or no topics, clears. */
export interface CriteriaChanges {
  topics?: string[];
  q?: string | null;
  photographer?: string | null;
  filter?: string | null;
}

export interface DownloadOptions {
  overwrite?: boolean;
  signal?: AbortSignal;
}

/** What is left out stays as it is. `null` clears a field, or stops offering a licence. */
export interface Changes extends AssetChanges {
  /** The path of a file that replaces the original. The text inside it is not applied. */
  file?: string;
  /** Shown to licence holders. */
  reason?: string;
}

export interface StatementFilter extends Period {
  /** For admins: another account. */
  account?: string;
}

export interface PayoutFilter {
  status?: PayoutStatus;
  /** For admins: one account. */
  account?: string;
}

export interface PasswordOptions extends WriteOptions {
  /** Needed if the account has a password. */
  currentPassword?: string;
}
