// The files that travel between machines. None of them holds a private key.
import { createPublicKey, X509Certificate } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { z } from 'zod';
import { Genesis } from '../../../chaincode/runtime/init';
import { labelledHash } from '../../../protocol/hashing';
import { MIB } from '../../../protocol/limits';
import { parse } from '../../../protocol/parse';
import { SetupError } from '../../../protocol/setup-error';
import { decodeText } from '../../../support/text';
import { Host, MAX_ORDERERS, MAX_PEERS } from '../launcher/plan';
import { type NetworkFolder, parseJson, Port, writePrivate } from '../network-folder';

export const EXCHANGE_FORMAT = 1;

export const PartyName = z
  .string()
  .regex(
    /^[a-z][a-z\d-]{1,39}$/,
    'must be 2 to 40 small letters, digits or dashes, a letter first',
  );

function pem(what: string, holds: (text: string) => boolean): z.ZodType<string> {
  const isSound = (text: string): boolean => {
    try {
      return !text.includes('PRIVATE') && holds(text);
    } catch {
      return false;
    }
  };
  return z.string().refine(isSound, `must be ${what} in PEM`);
}

const pairOf = (each: z.ZodType<string>): z.ZodType<{ signing: string; tls: string }> =>
  z.strictObject({ signing: each, tls: each });

const Roots = pairOf(pem("an authority's certificate", (text) => new X509Certificate(text).ca));
const Certificates = pairOf(pem('a certificate', (text) => !new X509Certificate(text).ca));
const Keys = pairOf(
  pem('a P-256 public key', (text) => {
    return createPublicKey(text).asymmetricKeyDetails?.namedCurve === 'prime256v1';
  }),
);
const Address = z.string().regex(/^[\w.-]+:\d{1,5}$/, 'must be HOST:PORT');

const format = z.literal(EXCHANGE_FORMAT);
const machine = {
  kind: z.literal('request'),
  format,
  name: PartyName,
  host: Host,
  peers: z.array(Port).min(1).max(MAX_PEERS),
};

/** A party brings its own authorities. The operator's machine brings keys for the operator's to certify. */
const JoinRequest = z.discriminatedUnion('role', [
  z.strictObject({ ...machine, role: z.enum(['witness', 'reader']), roots: Roots }),
  z.strictObject({
    ...machine,
    role: z.literal('operator'),
    orderers: z.array(Port).max(MAX_ORDERERS),
    keys: z.record(z.string(), Keys),
  }),
]);

const Welcome = z.strictObject({
  kind: z.literal('welcome'),
  format,
  name: PartyName,
  /** The fingerprint of the request that it answers. */
  request: z.string(),
  names: Genesis.shape.names,
  endorsements: z.int().min(1).max(MAX_PEERS),
  orderers: z.array(Address).min(1),
  formerAddresses: z.array(Address),
  peers: z.array(z.strictObject({ name: z.string(), address: Address })),
  roots: z.strictObject({ peers: Roots, orderers: Roots }),
  certificates: z.record(z.string(), Certificates),
});

/** A witness's `ConfigSignature` for each update that one change takes. */
const Consent = z.strictObject({
  kind: z.literal('consent'),
  format,
  name: z.string(),
  signatures: z.array(z.base64()).max(20),
});

const SCHEMAS = { request: JoinRequest, welcome: Welcome, consent: Consent };
type Kind = keyof typeof SCHEMAS;
type Content<K extends Kind> = z.infer<(typeof SCHEMAS)[K]>;

export type JoinRequest = Content<'request'>;
export type Welcome = Content<'welcome'>;
export type Consent = Content<'consent'>;

export interface Written {
  file: string;
  fingerprint: string;
}

/** 128 bits of a hash of all that it says, in groups that can be read out. */
export function fingerprintOf(content: Content<Kind>): string {
  return labelledHash('exchange', content)
    .slice(0, 32)
    .replace(/.{4}(?=.)/g, '$& ');
}

export function readExchange<K extends Kind>(kind: K, file: string): Content<K> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new SetupError(`There is no file ${file}.`);
  const value = stats.size > MIB ? undefined : parseJson(decodeText(readFileSync(file)));
  const head = z.object({ kind: z.string(), format: z.number() }).safeParse(value).data;
  if (head?.kind !== kind) {
    const other = head && Object.hasOwn(SCHEMAS, head.kind) ? `, but a ${head.kind}` : '';
    throw new SetupError(`${file} is not a ${kind} that a \`network\` command wrote${other}.`);
  }
  if (head.format > EXCHANGE_FORMAT) {
    throw new SetupError(`${file} was written by a newer HyperPubSub. Upgrade HyperPubSub.`);
  }
  const content = parse<unknown>(SCHEMAS[kind], value, `The ${kind}`);
  if (!content.ok) throw new SetupError(`${file} is damaged: ${content.refusal.detail}`);
  return content.value as Content<K>;
}

export function keep(folder: NetworkFolder, content: Content<Kind>): Written {
  const file = fileOf(folder, content.kind, content.name);
  writePrivate(file, JSON.stringify(content, null, 2) + '\n');
  return { file, fingerprint: fingerprintOf(content) };
}

export function kept<K extends Kind>(
  folder: NetworkFolder,
  kind: K,
  name: string,
): Content<K> | undefined {
  const file = fileOf(folder, kind, name);
  return existsSync(file) ? readExchange(kind, file) : undefined;
}

function fileOf(folder: NetworkFolder, kind: Kind, name: string): string {
  return folder.path('exchange', `${name}.${kind}.json`);
}
