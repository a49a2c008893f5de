import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { sha256Hex } from '../protocol/hashing';
import { SetupError } from '../protocol/setup-error';
import { timedChunks } from '../support/timed-chunks';
import {
  type Backend,
  checkFormat,
  type Content,
  FORMAT_KEY,
  NoStoreError,
  setupFailure,
  type Source,
  StoreBusyError,
  UnreadableError,
} from './backend';
import { streamOf } from './chunk-stream';
import { AWS_HOST, type S3Location } from './location';
import { TEMP } from './names';
import { codeOf, failureOf, regionIn, withRetries, writeFailure } from './s3-errors';
import { silenceError, Transport } from './s3-transport';

// The SDK warns that its later versions need a later Node.js, and package.json admits none of them.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

/** A bucket, or a prefix in one. */
export class S3Backend implements Backend {
  readonly label: string;
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly transport: Transport;
  // Truly private, so that no log or inspection of a store can show the client's secret.
  readonly #client: S3Client;
  /** Unless the URL names it, a guess that the server's first refusal corrects. */
  private region: string;
  private readonly isRegionNamed: boolean;
  private hasWritten = false;

  constructor(
    location: S3Location,
    private readonly silenceMs: number,
    private readonly mayCreate: boolean,
  ) {
    const { endpoint, region, credentials, isVirtualHost } = location;
    ({ label: this.label, bucket: this.bucket, prefix: this.prefix } = location);
    this.region = region ?? (process.env.AWS_REGION || 'us-east-1');
    this.isRegionNamed = region !== undefined;
    this.transport = new Transport(silenceMs);
    this.#client = new S3Client({
      // At AWS the SDK finds the host of the bucket's region.
      ...(endpoint !== `https://${AWS_HOST}` && { endpoint }),
      ...(credentials && { credentials }),
      region: () => Promise.resolve(this.region),
      forcePathStyle: !isVirtualHost,
      ignoreConfiguredEndpointUrls: true,
      requestHandler: this.transport,
      // Its own retry cannot send a stream again.
      maxAttempts: 1,
      // Many servers take neither of these, and every put brings its own checksum.
      expectContinueHeader: false,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
  }

  async prepare(): Promise<boolean> {
    try {
      const wasEmpty = await checkFormat(this).catch(async (error: unknown) => {
        if (!(error instanceof NoStoreError) || !this.mayCreate || this.hasWritten) throw error;
        await this.createBucket();
        return checkFormat(this);
      });
      if (!this.hasWritten) await this.tryWriting();
      return wasEmpty;
    } catch (error) {
      throw setupFailure(error);
    }
  }

  write(key: string, value: Uint8Array): Promise<void> {
    const sha256 = sha256Hex(value);
    return this.change(() => this.put(key, value, value.length, sha256));
  }

  /** One streamed PUT, which holds no part in memory and leaves nothing behind if it is cut. */
  async writeFrom(key: string, source: Source): Promise<void> {
    const sha256 = typeof source.sha256 === 'string' ? source.sha256 : await source.sha256();
    await this.change(async () => {
      // An error that comes before the request has begun would otherwise have no listener.
      const body = source.open().on('error', ignore);
      await this.put(key, body, source.bytes, sha256).finally(() => body.destroy());
    });
  }

  read(key: string): Promise<Buffer | undefined> {
    return this.ifPresent(key, async () => buffer(await this.get(key, 0)));
  }

  open(key: string, offset: number): Promise<Content | undefined> {
    return this.ifPresent(key, async () => {
      const response = await this.get(key, offset);
      // From here a quiet connection may only mean a slow reader, so each read is timed instead.
      response.setTimeout(0);
      return {
        bytes: Number(response.headers['content-length']),
        stream: streamOf(this.chunksOf(key, response), () => response.destroy()),
      };
    });
  }

  async has(key: string): Promise<boolean> {
    const head = (): Promise<unknown> => this.#client.send(new HeadObjectCommand(this.at(key)));
    return (await this.ifPresent(key, head, 'NotFound')) !== undefined;
  }

  remove(key: string): Promise<void> {
    return this.change(() => this.#client.send(new DeleteObjectCommand(this.at(key))));
  }

  async list(folder: string, after: string, limit: number): Promise<string[]> {
    const { prefix } = this;
    const query = { Bucket: this.bucket, Prefix: prefix + folder, MaxKeys: limit };
    let from: object = after > folder ? { StartAfter: prefix + after } : {};
    const keys: string[] = [];
    // A server may give less than it was asked for and still have more.
    while (keys.length < limit) {
      const page = await this.send(() =>
        this.#client.send(new ListObjectsV2Command({ ...query, ...from })),
      ).catch((error: unknown) => {
        throw failureOf(this.label, error);
      });
      keys.push(...(page.Contents ?? []).flatMap(({ Key }) => Key?.slice(prefix.length) ?? []));
      if (!page.IsTruncated) break;
      from = { ContinuationToken: page.NextContinuationToken };
    }
    return keys.slice(0, limit);
  }

  close(): void {
    this.transport.close();
  }

  private at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: this.prefix + key };
  }

  private async get(key: string, offset: number): Promise<IncomingMessage> {
    const range = offset > 0 ? { Range: `bytes=${offset}-` } : {};
    const { Body } = await this.#client.send(new GetObjectCommand({ ...this.at(key), ...range }));
    assert(Body instanceof IncomingMessage);
    return Body;
  }

  /** A bucket with Object Lock takes nothing without a checksum. */
  private put(
    key: string,
    Body: Uint8Array | Readable,
    bytes: number,
    sha256: string,
  ): Promise<unknown> {
    const ChecksumSHA256 = Buffer.from(sha256, 'hex').toString('base64');
    const object = { ...this.at(key), Body, ContentLength: bytes, ChecksumSHA256 };
    return this.#client.send(new PutObjectCommand({ ...object, ChecksumAlgorithm: 'SHA256' }));
  }

  private async createBucket(): Promise<void> {
    try {
      await this.send(() => this.#client.send(new CreateBucketCommand({ Bucket: this.bucket })));
    } catch (error) {
      if (codeOf(error) === 'BucketAlreadyOwnedByYou') return;
      if (codeOf(error) !== 'AccessDenied') throw failureOf(this.label, error);
      throw new SetupError(
        `The bucket of ${this.label} does not exist, and this key may not create it. Create it first.`,
      );
    }
  }

  /** Finds a key that cannot write now, and not at the first upload. A full server may pass. */
  private async tryWriting(): Promise<void> {
    const key = `${TEMP}${randomUUID()}.partial`;
    try {
      await this.write(key, Buffer.alloc(0));
      await this.remove(key);
    } catch (error) {
      if (setupFailure(error) instanceof SetupError) throw error;
    }
    this.hasWritten = true;
  }

  private async *chunksOf(key: string, response: Readable): AsyncGenerator<Buffer> {
    try {
      yield* timedChunks(response, this.silenceMs, silenceError);
    } catch (error) {
      throw await this.classify(key, error);
    }
  }

  private async ifPresent<T>(
    key: string,
    call: () => Promise<T>,
    absence = 'NoSuchKey',
  ): Promise<T | undefined> {
    try {
      return await this.send(call);
    } catch (error) {
      if (codeOf(error) === absence) return undefined;
      throw await this.classify(key, error);
    }
  }

  /** A server that finds an object rotten fails the read. If it serves another, it is not down. */
  private async classify(key: string, error: unknown): Promise<Error> {
    const failure = failureOf(this.label, error);
    if (key === FORMAT_KEY || failure instanceof StoreBusyError) return failure;
    if (codeOf(error) === 'ETIMEDOUT') return failure;
    const format = await this.read(FORMAT_KEY).catch(() => undefined);
    return format ? new UnreadableError(`${this.label} cannot give ${key} whole.`) : failure;
  }

  private async send<T>(call: () => Promise<T>): Promise<T> {
    const tried = this.region;
    try {
      return await withRetries(call, this.silenceMs);
    } catch (error) {
      const region = regionIn(error) ?? tried;
      if (this.isRegionNamed || region === tried) throw error;
      this.region = region;
      return withRetries(call, this.silenceMs);
    }
  }

  private async change(call: () => Promise<unknown>): Promise<void> {
    await this.send(call).catch((error: unknown) => {
      throw writeFailure(this.label, error);
    });
  }
}

function ignore(): void {
  // The callers report failures, in words that cannot hold a credential.
}
