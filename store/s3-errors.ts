import { doubling, retry } from '../support/retry';
import { NoStoreError, StoreBusyError, StoreDownError } from './backend';

const NO_TLS = 'the server does not speak TLS. Use s3+http:// for such a server';
const WRONG_REGION = 'the bucket is in another region. Name it with ?region=';
const BAD_TOKEN = 'the server does not accept the session token';
const NOT_S3 = 'the server does not answer as S3 does. Check the scheme, the host and the port';

/** What only the operator can put right. */
const SETUP_FAULTS: Record<string, string> = {
  InvalidAccessKeyId: 'the server does not know the access key',
  CredentialsProviderError:
    'it needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, give this machine a ' +
    'role, or put ACCESS:SECRET@ before the host in its URL',
  ExpiredToken: 'the session token has expired',
  InvalidToken: BAD_TOKEN,
  InvalidTokenId: BAD_TOKEN,
  SignatureDoesNotMatch: 'the secret key is wrong',
  AccessDenied: 'access is denied. The key must be able to list, read, write and delete there',
  BucketAlreadyExists: 'the bucket belongs to someone else',
  InvalidBucketName: "the server does not accept the bucket's name",
  RequestTimeTooSkewed: "this machine's clock and the server's are too far apart",
  AuthorizationHeaderMalformed: WRONG_REGION,
  InvalidRegion: WRONG_REGION,
  PermanentRedirect: WRONG_REGION,
  EPROTO: NO_TLS,
  ERR_SSL_WRONG_VERSION_NUMBER: NO_TLS,
};

const OUTAGES: Record<string, string> = {
  ECONNREFUSED: 'nothing listens at that address',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ETIMEDOUT: 'the server does not answer',
  ENOTFOUND: 'there is no such host. The URL names the server first, then the bucket',
  EAI_AGAIN: "the host's name cannot be looked up",
};

const CERTIFICATE_FAULT = /CERT|UNABLE_TO_VERIFY/;

const FIRST_PAUSE_MS = 50;

/** The fields that the SDK and Node.js put on an error. */
interface Thrown {
  name?: string;
  code?: unknown;
  Region?: string;
  $metadata?: { httpStatusCode?: number };
  $response?: { statusCode?: number; headers?: Record<string, string | undefined> };
}

/** S3's or the system's name for a failure. Empty if it has none, as when a reply is not S3's. */
export function codeOf(error: unknown): string {
  const { name = '', code = name } = error as Thrown;
  const isNamed = typeof code === 'string' && /^[a-z][\w.]{0,63}$/i.test(code);
  return isNamed && !['Error', 'Unknown', 'UnknownError'].includes(code) ? code : '';
}

/** 0 if no reply came. */
function statusOf(error: unknown): number {
  const { $metadata, $response } = error as Thrown;
  return $metadata?.httpStatusCode ?? $response?.statusCode ?? 0;
}

/** The region that a refusal says the bucket is in. */
export function regionIn(error: unknown): string | undefined {
  const { Region, $response } = error as Thrown;
  const region = $response?.headers?.['x-amz-bucket-region'] ?? Region;
  return /^[\w-]{1,64}$/.test(region ?? '') ? region : undefined;
}

/** MinIO's `SlowDownRead` is also its answer for an object that has rotted. */
function isThrottled(error: unknown): boolean {
  return [429, 503].includes(statusOf(error)) && codeOf(error) !== 'SlowDownRead';
}

function isWorthWaiting(error: unknown): boolean {
  const statuses = [408, 429, 500, 502, 503, 504];
  return statuses.includes(statusOf(error)) || codeOf(error) === 'RequestTimeout';
}

/**
 * Repeats a call that a server is too busy for, with pauses that double until they add up to
 * `patienceMs`. They are jittered, so that callers who were refused together do not return together.
 */
export function withRetries<T>(call: () => Promise<T>, patienceMs: number): Promise<T> {
  let waitedMs = 0;
  return retry(call, (error, failures) => {
    // A kept connection may have just closed, and the SDK adopts the server's time when told of it.
    const isCured = ['ECONNRESET', 'EPIPE', 'RequestTimeTooSkewed'].includes(codeOf(error));
    if (isCured && failures === 0) return 0;
    // A server may also turn down a large put by cutting it off.
    const mayPass = isWorthWaiting(error) || (isCured && waitedMs > 0);
    if (!mayPass || waitedMs >= patienceMs) return undefined;
    const askedMs = 1000 * Number((error as Thrown).$response?.headers?.['retry-after']) || 0;
    const backoffMs = doubling(failures, FIRST_PAUSE_MS) * (1 + Math.random());
    const pauseMs = Math.min(Math.max(askedMs, backoffMs), patienceMs - waitedMs);
    waitedMs += pauseMs;
    return pauseMs;
  });
}

/** Built from the code alone, since a server's own words can repeat the access key. */
function describe(error: unknown): { cause: string; needsOperator: boolean } {
  const code = codeOf(error);
  const fault = SETUP_FAULTS[code];
  if (fault) return { cause: fault, needsOperator: true };
  if (CERTIFICATE_FAULT.test(code)) {
    const cause = `its certificate is not trusted (${code}). Name its authority in NODE_EXTRA_CA_CERTS`;
    return { cause, needsOperator: true };
  }
  if (isWorthWaiting(error)) {
    return { cause: `the server answers ${statusOf(error)}`, needsOperator: false };
  }
  if (code === '' || code === 'NotFound' || code.startsWith('HPE_')) {
    return { cause: NOT_S3, needsOperator: true };
  }
  return { cause: OUTAGES[code] ?? `it fails with ${code}`, needsOperator: false };
}

/** A failure of the client, in words that are safe to log. */
export function failureOf(label: string, error: unknown): StoreDownError {
  if (codeOf(error) === 'NoSuchBucket') return new NoStoreError(label, 'bucket');
  const { cause, needsOperator } = describe(error);
  const message = `Cannot use the object store at ${label}: ${cause}.`;
  if (isThrottled(error)) return new StoreBusyError(message);
  return Object.assign(new StoreDownError(message), { needsOperator });
}

/** A server that turns down one write, being full or read-only, still serves reads. */
export function writeFailure(label: string, error: unknown): Error {
  const failure = failureOf(label, error);
  const isOfWholeStore = failure instanceof StoreBusyError || failure instanceof NoStoreError;
  const wasTurnedDown = statusOf(error) >= 400 && codeOf(error) !== '' && !isOfWholeStore;
  return wasTurnedDown ? new Error(failure.message, { cause: failure }) : failure;
}
