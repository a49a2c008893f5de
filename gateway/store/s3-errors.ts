import { S3Error } from 'minio';
import { SetupError } from '../../protocol/setup-error';
import { StoreDownError } from './backend';

const NO_TLS = 'the server does not speak TLS. Use s3+http:// for such a server';
const WRONG_REGION = 'the bucket is in another region. Name it with ?region=';
const NOT_S3 = 'the server does not answer as S3 does. Check the scheme, the host and the port';

/** What only the operator can put right. */
const SETUP_FAULTS: Record<string, string> = {
  InvalidAccessKeyId: 'the server does not know the access key',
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
  NoSuchBucket: 'the bucket is gone',
};

const CERTIFICATE_FAULT = /CERT|UNABLE_TO_VERIFY/;

export function codeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' && /^[\w.]{1,64}$/.test(code) ? code : '';
}

/** The client reports 408, 429 and most 5xx replies only in the words of a plain Error. */
function busyStatus(error: unknown): string | undefined {
  return /Retryable HTTP status: (\d+)/.exec((error as Error).message)?.[1];
}

/** Repeats a call after a failure that is likely to pass, and cheap to meet twice. */
export async function withOneRetry<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (!['ECONNRESET', 'EPIPE'].includes(codeOf(error)) && !busyStatus(error)) throw error;
    return call();
  }
}

/** Built from the code alone, since a server's own words can repeat the access key. */
function describe(error: unknown): { cause: string; needsOperator: boolean } {
  const code = codeOf(error);
  const status = busyStatus(error);
  const fault = SETUP_FAULTS[code];
  if (fault) return { cause: fault, needsOperator: true };
  if (CERTIFICATE_FAULT.test(code)) {
    const cause = `its certificate is not trusted (${code}). Name its authority in NODE_EXTRA_CA_CERTS`;
    return { cause, needsOperator: true };
  }
  if (status) return { cause: `the server answers ${status}`, needsOperator: false };
  if (code === '' || code === 'NotFound' || code.startsWith('HPE_')) {
    return { cause: NOT_S3, needsOperator: true };
  }
  return { cause: OUTAGES[code] ?? `it fails with ${code}`, needsOperator: false };
}

/** A failure of the client, in words that are safe to log. */
export class S3Failure extends StoreDownError {
  readonly code: string;
  readonly needsOperator: boolean;

  constructor(label: string, error: unknown) {
    const { cause, needsOperator } = describe(error);
    super(`Cannot use the object store at ${label}: ${cause}.`);
    this.code = codeOf(error);
    this.needsOperator = needsOperator;
  }
}

/** A server that turns down one write, being full or read-only, still serves reads. */
export function writeFailure(label: string, error: unknown): Error {
  const failure = new S3Failure(label, error);
  const wasTurnedDown = error instanceof S3Error && failure.code !== 'NoSuchBucket';
  return wasTurnedDown ? new Error(failure.message, { cause: failure }) : failure;
}

/** A failure while preparing, as the operator should see it. */
export function setupFailure(error: unknown): unknown {
  const failure = (error as Error).cause ?? error;
  return failure instanceof S3Failure && failure.needsOperator
    ? new SetupError(failure.message)
    : error;
}
