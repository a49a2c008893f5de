import { randomBytes } from 'node:crypto';
import { Identity } from '../../confidential/identity';
import { newNonce } from '../../confidential/marks';
import { signCharter } from '../../confidential/sealed/charter';
import { appendedOf, type HeaderFields, signHeader } from '../../confidential/sealed/header';
import { type StretchKeys, wrapFor } from '../../confidential/sealed/wraps';
import { sha256Hex } from '../../protocol/hashing';
import { intent } from '../../protocol/intents';
import type { Appended, RoutingMode, SealedFeed } from '../../protocol/sealed';
import { formOf, type Market, success, type User } from './http';

/** No gateway can tell it from a letter that was really sealed. */
export const someLetter = (length = 64) =>
  randomBytes(length).toString('base64url').slice(0, length);

export interface Draft extends Partial<Pick<HeaderFields, 'abstract' | 'sequence' | 'previous'>> {
  /** The stretches for which it has a label. */
  stretches?: StretchKeys[];
  /** The fingerprints to which it has a letter. */
  to?: string[];
  /** `null` for an entry that only carries letters. */
  body?: Buffer | null;
  memo?: Buffer;
}

export interface Drafted {
  input: Appended;
  header: Buffer;
  body: Buffer | null;
}

export function charterTerms(
  { network }: Pick<Market, 'network'>,
  publisher: string,
  identity: Identity,
  mode: RoutingMode = 'srv',
  name = 'scoops',
) {
  const terms = { name, mode, about: 'Before anybody else' };
  const { keys, signature } = signCharter(identity, { network, publisher, ...terms });
  return { ...terms, keys, signature };
}

export function announceKeys(market: Market, by: User, { keys }: Identity, old?: Identity) {
  const input = { keys, replaces: old?.fingerprint ?? null };
  return market.submit(market.sign(by, intent('sealing.announce', input)));
}

export type TestFeed = Awaited<ReturnType<typeof openSealedFeed>>;

/** A publisher that speaks plain HTTP. Her headers are real, and her bodies are any bytes. */
export async function openSealedFeed(market: Market, by: User, mode?: RoutingMode, name?: string) {
  const identity = new Identity();
  const terms = charterTerms(market, by.account, identity, mode, name);
  const opened: SealedFeed = await success(
    market.submit(market.sign(by, intent('sealed.open', terms))),
  );
  let latest: Appended | undefined;

  function draft({ stretches = [], to = [], body = randomBytes(100), ...more }: Draft = {}) {
    const nonce = newNonce();
    const counted = stretches.map((keys) => ({ ...keys, count: 1 }));
    const header = signHeader(identity, {
      feed: opened.id,
      sequence: (latest?.sequence ?? 0) + 1,
      previous: latest?.header.sha256 ?? null,
      body: body && { sha256: sha256Hex(body), bytes: body.length },
      abstract: null,
      letters: to.map((fingerprint) => ({ to: fingerprint, sealed: someLetter() })),
      nonce,
      ...wrapFor(opened.mode, counted, nonce, randomBytes(32)),
      memo: Buffer.alloc(0),
      ...more,
    });
    return { input: appendedOf(header), header: header.bytes, body };
  }

  async function upload(...files: (Buffer | null)[]): Promise<void> {
    for (const file of files.filter((bytes) => bytes !== null)) {
      const body = formOf({ file, kind: 'file' });
      await success(market.call('POST', '/v1/uploads', { token: by.token, body }));
    }
  }

  const submit = (input: Appended, via = market) =>
    via.submit(via.sign(by, intent('sealed.append', input)));

  async function append(asked?: Draft, via = market): Promise<Drafted> {
    const drafted = draft(asked);
    await upload(drafted.header, drafted.body);
    await success(submit(drafted.input, via));
    latest = drafted.input;
    return drafted;
  }

  const write = (from: User, sealed = someLetter()) =>
    market.submit(market.sign(from, intent('sealed.write', { feed: opened.id, sealed })));

  const { id } = opened;
  const path = `/v1/sealed/feeds/${id}`;
  return { id, path, opened, identity, terms, draft, upload, submit, append, write };
}
