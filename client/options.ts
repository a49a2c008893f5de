import type { OpenRole, Scope } from '../protocol/account';
import type { PayoutStatus } from '../protocol/accounting';
import type { AssetKind, Licence } from '../protocol/asset';
import type { AssetChanges } from '../protocol/change';
import { type DetailField } from '../protocol/filter';
import { type GpsChoice } from '../protocol/http/inputs';

export interface ClientOptions {
  /**
   * URLs of one market's gateways. A call starts with the one that last answered, and moves to the
   * next when it cannot connect, meets silence, loses the reply, or gets 429 or any 5xx. It goes
   * round at most three times, waits out a `Retry-After` of up to 15 s, and sends a write under the
   * same id each time.
   *
   * With several gateways, a call or stream that has been quiet for 2 s asks its gateway for
   * `/health/live`. If that has no answer after 1 s and another gateway does answer, the call moves
   * on at once. A gateway that is only waiting for the ledger is not left. A call does this on its
   * first round alone, and an idle stream every 2 s.
   */
  gateways: readonly string[];
  /**
   * From `createToken`, `hyperpubsub keys create`, a login over HTTP, or `admin.token`. It is a
   * signing key, and is never sent. Signatures expire by the gateway's clock, so the local one may
   * be wrong.
   */
  token: string;
  /**
   * The market's id. Gateways of any other are skipped. By default, that of the first to answer.
   */
  network?: string;
  /**
   * How long a gateway may stay silent: 30,000 by default, and four times this during an upload.
   * Connecting and the health check get at most 5 s each.
   */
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

/** Every write takes these in its last argument, except a write to a sealed feed. */
export interface WriteOptions {
  /**
   * A write repeated with the same id gets its first answer, even if that was a refusal. By
   * default, a new id. To survive a crash, choose it yourself and store it before the call.
   */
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
  /** The coins that it, and the keys that it grants, may together spend in a calendar month. */
  monthlyLimit?: number;
}

/** What every picture from a camera is published with. */
export interface CameraGrant {
  label: string;
  topics: string[];
  prices: Partial<Record<Licence, number | null>>;
  /** It wins over a file's own. */
  event?: string;
  /** `remove` by default, which refuses a file that has both a position and Content Credentials. */
  gps?: GpsChoice;
  encoding?: string;
}

/** Text that is given wins over text in the file. At least one licence needs a price, in coins. */
export interface Listing {
  topics: string[];
  editorial?: number;
  commercial?: number;
  exclusive?: number;
  /** `photo` by default. */
  kind?: AssetKind;
  /** For kind `file`: the path of a picture from which its previews are made. */
  cover?: string;
  embargo?: string;
  /** By default, the last part of the path. */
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
  event?: string;
  location?: string;
  city?: string;
  state?: string;
  country?: string;
  people?: string[];
  jobId?: string;
  /** An IPTC code, such as `trainedAlgorithmicMedia`. */
  digitalSourceType?: string;
  /**
   * `remove` by default, which happens on this machine. It refuses a file with Content Credentials,
   * and `remove-signed` drops them.
   */
  gps?: GpsChoice;
  /** Of text in the file that is not UTF-8, such as `windows-1250`. */
  encoding?: string;
}

export interface Filter {
  topics?: string[];
  /** Words that must all appear. It takes "phrases", OR, NOT, a leading - and brackets. */
  q?: string;
  photographer?: string;
  /** Compared as a whole, whatever its case, accents and punctuation. */
  event?: string;
}

/** Days or RFC 3339 times. `from` is inclusive and `to` exclusive. */
export interface Period {
  from?: string;
  to?: string;
}

export interface SearchFilter extends Filter, Period, Partial<Record<DetailField, string>> {
  /** As `from` and `to`, but of capture. With no zone, by the camera's clock. */
  takenFrom?: string;
  takenTo?: string;
  maxPrice?: number;
  /** With `photographer`: her killed assets too. */
  killed?: 'include';
}

export interface FeedCriteria extends Filter {
  /**
   * Such as `topic = sport AND (goal OR final) AND editorial < 100`. A mistake in it is the refusal
   * `invalid_filter`, with `data.position`.
   */
  filter?: string;
}

export interface Start {
  /** A cursor, or `latest` for what comes after the moment when a gateway is first reached. */
  after?: number | 'latest';
}

export interface FeedFilter extends FeedCriteria, Start {}

interface Progress {
  /** Ends the loop, without an error, once the entry in hand is finished. */
  signal?: AbortSignal;
  /**
   * Gives the cursor to resume from, after each finished entry and past those that did not match.
   * It is awaited.
   */
  onCursor?: (cursor: number) => void | Promise<void>;
}

export interface ReadOptions extends Progress {
  /** How many entries to fetch at a time, up to 500. By default, the gateway decides. */
  pageItems?: number;
}

export interface Outage {
  error: Error;
  retryInMs: number;
}

/**
 * Within one loop, each entry comes once and in order. The loop reconnects for ever, with a
 * jittered pause that grows from 0.1 s to 10 s, or up to 60 s if a rate limit asks for it. It moves
 * to the next gateway when a stream breaks, falls silent or reports `unavailable`. It throws for a
 * final refusal, such as `key_revoked`, `account_suspended` or `unknown_subscription`.
 *
 * Leaving the loop closes the connection. The socket is read only as fast as the loop runs.
 */
export interface FollowOptions extends Progress {
  /** Called for each stream that opens. Streams are renewed about every 4 minutes. */
  onConnect?: (stream: { gateway: string; cursor: number }) => void;
  /** Called when a stream or an acknowledgement has failed, and will be tried again. */
  onOutage?: (outage: Outage) => void;
  /**
   * How long a stream may go without a heartbeat, not counting time in the loop's body. 35,000 by
   * default.
   */
  silenceMs?: number;
}

/**
 * An entry is finished when the loop asks for the next. Acknowledgements go out in the background,
 * one at a time and at least 250 ms apart, each covering all before it. They need the scope
 * `subscribe`. What is acknowledged depends on how the loop ends:
 * - by `signal`, or at the end of `read`: every entry given;
 * - by `break`, `return` or an exception: all but the entry in hand, since an iterator cannot tell
 *   success from failure;
 * - by a crash: perhaps not the last few, which come again. Recognise them by `cursor`.
 *
 * If the last acknowledgement reaches no gateway, the loop throws `UnreachableError` or
 * `OutcomeUnknownError`.
 */
export interface SubscriptionReading extends Start {
  /**
   * `false` leaves the subscription's cursor where it is. That is the default if `after` is given,
   * since acknowledging would pass over what lies between the saved cursor and `after`.
   */
  acknowledge?: boolean;
}

/** What is left out stays as it is. `null`, or no topics, clears. */
export interface CriteriaChanges {
  topics?: string[];
  q?: string | null;
  photographer?: string | null;
  event?: string | null;
  filter?: string | null;
}

export interface DownloadOptions {
  /** Without it, an existing file is kept, and the error's `code` is `EEXIST`. */
  overwrite?: boolean;
  /** Keeps what arrived of a download that is cut off, for the next call to go on from. */
  resume?: boolean;
  signal?: AbortSignal;
}

/**
 * What is left out stays as it is, and `null` clears: `{ prices: { exclusive: null } }` stops
 * offering that licence.
 */
export interface Changes extends AssetChanges {
  /**
   * The path of a new original. Its name becomes the asset's unless `fileName` is given. The text
   * inside it is not applied.
   */
  file?: string;
  /** For `file`, as in `publish`. */
  gps?: GpsChoice;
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

/** A question about a bank's file names one of these, and offers values for it. */
export interface BankFileAnswers {
  columns?: string[] | undefined;
  moneyIn?: string[] | undefined;
  decimal?: string | undefined;
  dates?: string | undefined;
  encoding?: string | undefined;
  /** Sets aside what was remembered for this layout. */
  askAgain?: boolean | undefined;
}
