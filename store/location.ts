import { resolve } from 'node:path';
import { SetupError } from '../protocol/setup-error';

export interface FolderLocation {
  kind: 'folder';
  /** The absolute path. */
  label: string;
}

export interface S3Location {
  kind: 's3';
  /** The URL without credentials or options, in one spelling. */
  label: string;
  /** The server's origin. */
  endpoint: string;
  /** Whether the bucket's name goes before the host's, and not in the path. */
  isVirtualHost: boolean;
  bucket: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  region: string | undefined;
  /** Without them, the AWS SDK looks for a profile or a role. */
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
}

export const AWS_HOST = 's3.amazonaws.com';

const USES_TLS = new Map([
  ['s3', true],
  ['s3+https', true],
  ['https', true],
  ['s3+http', false],
  ['http', false],
]);

/** Mistyped URLs too, which must not become folders with a secret in their name. */
const MEANT_AS_URL = /^(s3[+\w]*:|https?:|[a-z][\w+.-]*:\/\/|[^/\\:]{2,}:[^@]*@)/i;

/** A server whose scheme was forgotten: a host with a port, or an IP address. */
const BARE_SERVER = /^([\w.-]+:\d+|\[[\da-f:.]+\](:\d+)?|\d+(\.\d+){3})(\/|$)/i;

/** A scheme whose colon was forgotten. */
const BARE_SCHEME = /^(s3(\+\w+)?|https?)\/\//i;

/** Credentials end at the last `@`, so that a secret's slashes need no escaping. */
const URL_PARTS = /^([a-z0-9+]+):\/\/(?:(.*)@)?([^@]*)$/i;
const OPTIONS = ['region', 'addressing'];
const BUCKET = /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/;
const PREFIX_PART = /^[\w.-]{1,100}$/;

/** Never quotes the URL: in a malformed one, any part may be the secret. */
function malformed(fault: string): SetupError {
  return new SetupError(
    `The store's URL ${fault}. Write s3://[ACCESS:SECRET@]host[:port]/bucket[/prefix][?region=NAME&addressing=virtual], ` +
      'or s3+http://… for a server without TLS.',
  );
}

export function parseLocation(
  location: string,
  env: NodeJS.ProcessEnv = process.env,
): FolderLocation | S3Location {
  const text = location.trim();
  if (text === '') throw new SetupError('A store must be a folder or an S3 URL, and not empty.');
  const isUrl = [MEANT_AS_URL, BARE_SERVER, BARE_SCHEME].some((shape) => shape.test(text));
  if (!isUrl) return { kind: 'folder', label: resolve(location) };

  const [, scheme = '', userInfo, address = ''] = URL_PARTS.exec(text) ?? [];
  const useTls = USES_TLS.get(scheme.toLowerCase());
  if (useTls === undefined)
    throw malformed('must start with s3://, s3+http://, https:// or http://');
  const plain = `${useTls ? 'https' : 'http'}://${address}`;
  if (!/^[^/\\]/.test(address) || !URL.canParse(plain))
    throw malformed('has no valid host and port');
  const url = new URL(plain);

  const [bucket = '', ...folders] = url.pathname.split('/').filter((part) => part !== '');
  if (bucket === '') throw malformed('needs both a host and a bucket');
  if (!BUCKET.test(bucket) || bucket.includes('..')) {
    throw malformed('must name a bucket of 3 to 63 lower-case letters, digits, dots and hyphens');
  }
  if (!folders.every((part) => PREFIX_PART.test(part))) {
    throw malformed('may have only letters, digits, dots, hyphens and underscores in its prefix');
  }
  const region = url.searchParams.get('region') ?? undefined;
  if (url.hash !== '' || [...url.searchParams.keys()].some((name) => !OPTIONS.includes(name))) {
    throw malformed('takes no option but region and addressing');
  }
  const isAws = /\.amazonaws\.com(\.cn)?$/.test(url.hostname);
  const addressing = url.searchParams.get('addressing') ?? (isAws ? 'virtual' : 'path');
  if (!['virtual', 'path'].includes(addressing)) {
    throw malformed('must give addressing as virtual or path');
  }
  if (addressing === 'virtual' && /^(\[|[\d.]+$)/.test(url.hostname)) {
    throw malformed("needs a host's name, and not an address, for virtual addressing");
  }
  if (region !== undefined && !/^[\w-]{1,64}$/.test(region)) throw malformed('has no valid region');

  return {
    kind: 's3',
    label: [`${useTls ? 's3' : 's3+http'}://${url.host}`, bucket, ...folders].join('/'),
    endpoint: url.origin,
    isVirtualHost: addressing === 'virtual',
    bucket,
    prefix: folders.map((part) => `${part}/`).join(''),
    region,
    credentials: credentials(userInfo, env),
  };
}

function credentials(
  userInfo: string | undefined,
  env: NodeJS.ProcessEnv,
): S3Location['credentials'] {
  if (userInfo !== undefined) {
    const [, access, secret] = /^([^:]+):(.+)$/.exec(userInfo) ?? [];
    if (!access || !secret) throw malformed('must have both ACCESS and SECRET before its @');
    try {
      return {
        accessKeyId: decodeURIComponent(access),
        secretAccessKey: decodeURIComponent(secret),
      };
    } catch {
      throw malformed('has a % in its credentials that should be written %25');
    }
  }
  // Read here, since the SDK would pass over them whenever AWS_PROFILE is set.
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey) return undefined;
  const sessionToken = env.AWS_SESSION_TOKEN;
  return { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
}
