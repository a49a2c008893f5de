import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Client } from 'minio';
import { SetupError } from '../../protocol/setup-error';
import { type Backend, checkFormat, type Content, FORMAT_KEY, type Source } from './backend';
import { streamOf } from './chunk-stream';
import type { S3Location } from './location';
import { codeOf, S3Failure, setupFailure, withOneRetry, writeFailure } from './s3-errors';
import { type Connections, openConnections, timedChunks } from './s3-transport';

/** A bucket, or a prefix in one. */
export class S3Backend implements Backend {
  readonly label: string;
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly connections: Connections;
  // Truly private, so that no log or inspection of a store can show the client's secret.
  readonly #client: Client;
  private hasWritten = false;

  constructor(
    location: S3Location,
    private readonly silenceMs: number,
  ) {
    const { host, port, useTls, region, accessKey, secretKey } = location;
    ({ label: this.label, bucket: this.bucket, prefix: this.prefix } = location);
    this.connections = openConnections(useTls, silenceMs);
    try {
      this.#client = new Client({
        endPoint: host,
        port,
        useSSL: useTls,
        accessKey,
        secretKey,
        ...(region && { region }),
        ...this.connections.options,
        // Its own retry sends a spent stream again, and prints to the console.
        retryOptions: { disableRetry: true },
      });
    } catch {
      throw new SetupError(`Cannot use the object store at ${this.label}: its host is not valid.`);
    }
  }

  async prepare(): Promise<boolean> {
    try {
      const wasEmpty = await this.findFormat().catch(async (error: unknown) => {
        if (codeOf(error) !== 'NoSuchBucket') throw error;
        await this.createBucket();
        return this.findFormat();
      });
      if (!this.hasWritten) await this.tryWriting();
      return wasEmpty;
    } catch (error) {
      throw setupFailure(error);
    }
  }

  async write(key: string, value: Uint8Array): Promise<void> {
    const body = Buffer.from(value.buffer, value.byteOffset, value.length);
    await this.change(() =>
      this.#client.putObject(this.bucket, this.prefix + key, body, body.length),
    );
  }

  /**
   * One streamed PUT, which holds no part in memory and leaves nothing behind if it is cut.
   * `putObject` buffers whole parts, hangs on a source that fails, and takes over the multipart
   * upload of any other gateway that is writing the same key.
   */
  async writeFrom(key: string, source: Source): Promise<void> {
    const client = this.#client;
    const request = {
      method: 'PUT',
      bucketName: this.bucket,
      objectName: this.prefix + key,
      headers: { 'content-length': source.bytes },
    };
    const sha256 = client.enableSHA256 ? source.sha256 : '';
    const signedHash = typeof sha256 === 'string' ? sha256 : await sha256();
    await this.change(async () => {
      const body = source.open();
      try {
        await buffer(await client.makeRequestStreamAsync(request, body, signedHash, [200], ''));
      } finally {
        body.destroy();
      }
    });
  }

  read(key: string): Promise<Buffer | undefined> {
    return this.ifPresent(key, async () =>
      buffer(await this.#client.getObject(this.bucket, this.prefix + key)),
    );
  }

  open(key: string, offset: number): Promise<Content | undefined> {
    return this.ifPresent(key, async () => {
      const response = await this.#client.getPartialObject(this.bucket, this.prefix + key, offset);
      assert(response instanceof IncomingMessage);
      // From here a quiet connection may only mean a slow reader, so each read is timed instead.
      response.setTimeout(0).on('error', () => undefined);
      return {
        bytes: Number(response.headers['content-length']),
        stream: streamOf(this.chunksOf(key, response), () => response.destroy()),
      };
    });
  }

  async has(key: string): Promise<boolean> {
    try {
      await this.ask(() => this.#client.statObject(this.bucket, this.prefix + key));
      return true;
    } catch (error) {
      if (codeOf(error) === 'NotFound') return false;
      throw await this.blame(key, error as S3Failure);
    }
  }

  remove(key: string): Promise<void> {
    return this.change(() => this.#client.removeObject(this.bucket, this.prefix + key));
  }

  async list(folder: string, after: string, limit: number): Promise<string[]> {
    const { bucket, prefix } = this;
    const start = after > folder ? prefix + after : '';
    const keys: string[] = [];
    // A server may give less than it was asked for and still have more.
    for (let token = ''; keys.length < limit;) {
      const page = await this.ask(() =>
        this.#client.listObjectsV2Query(bucket, prefix + folder, token, '', limit, start),
      );
      keys.push(...page.objects.flatMap(({ name }) => name?.slice(prefix.length) ?? []));
      if (!page.isTruncated) break;
      token = page.nextContinuationToken;
    }
    return keys.slice(0, limit);
  }

  close(): void {
    this.connections.close();
  }

  private async findFormat(): Promise<boolean> {
    const client = this.#client;
    // Left to itself, the client asks for the region again after every missing object.
    client.region ??= await this.ask(() => client.getBucketRegionAsync(this.bucket));
    return checkFormat(this);
  }

  private async createBucket(): Promise<void> {
    try {
      await this.ask(() => this.#client.makeBucket(this.bucket, this.#client.region));
    } catch (error) {
      if (codeOf(error) === 'BucketAlreadyOwnedByYou') return;
      if (codeOf(error) !== 'AccessDenied') throw error;
      throw new SetupError(
        `The bucket of ${this.label} does not exist, and this key may not create it. Create it first.`,
      );
    }
  }

  /** Finds a key that cannot write now, and not at the first upload. A full server may pass. */
  private async tryWriting(): Promise<void> {
    const key = `tmp/${randomUUID()}.partial`;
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
      yield* timedChunks(response, this.silenceMs);
    } catch (error) {
      throw await this.blame(key, new S3Failure(this.label, error));
    }
  }

  private async ifPresent<T>(key: string, call: () => Promise<T>): Promise<T | undefined> {
    try {
      return await this.ask(call);
    } catch (error) {
      if (codeOf(error) === 'NoSuchKey') return undefined;
      throw await this.blame(key, error as S3Failure);
    }
  }

  /** A server that finds an object rotten fails the read. If it serves another, it is not down. */
  private async blame(key: string, failure: S3Failure): Promise<Error> {
    if (key === FORMAT_KEY || failure.code === 'ETIMEDOUT') return failure;
    const format = await this.read(FORMAT_KEY).catch(() => undefined);
    return format ? new Error(`${this.label} cannot give ${key} whole.`) : failure;
  }

  private ask<T>(call: () => Promise<T>): Promise<T> {
    return withOneRetry(call).catch((error: unknown) => {
      throw new S3Failure(this.label, error);
    });
  }

  private async change(call: () => Promise<unknown>): Promise<void> {
    await withOneRetry(call).catch((error: unknown) => {
      throw writeFailure(this.label, error);
    });
  }
}
