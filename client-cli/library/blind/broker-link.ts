import type { z } from 'zod';
import type { BlindCharter, Role } from '../../../confidential/blind/charter';
import { BrokerStatus, PATHS } from '../../../confidential/blind/messages';
import { framed, readJson } from '../../../confidential/bytes';
import { fingerprintOf } from '../../../protocol/sealed';
import { SetupError } from '../../../protocol/setup-error';
import { Remote, type Transport, type Waiting } from '../confidential/remote';
import { UnreachableError } from '../errors';
import { chunksOf, type HttpRequest, readBytes } from '../exchange';

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;
type Get = Pick<HttpRequest, 'path' | 'headers'>;

/** Calls to one broker. Each is safe to repeat. */
export class BrokerLink {
  private readonly remote: Remote;

  constructor(
    private readonly charter: BlindCharter,
    private readonly role: Role,
    transport?: Transport,
  ) {
    this.remote = new Remote(charter.brokers[role].url, transport);
  }

  /** Also makes sure that the charter's broker is the one at its address. */
  async status(): Promise<BrokerStatus> {
    const status = await this.get({ path: PATHS.status }, BrokerStatus);
    const { charter, role, remote } = this;
    if (status.fingerprint !== fingerprintOf(charter.brokers[role].keys)) {
      throw new SetupError(`What answers at ${remote.url} is not this charter's ${role}.`);
    }
    if (status.authority === fingerprintOf(charter.authority)) return status;
    throw new SetupError(`The ${role} at ${remote.url} serves another authority.`);
  }

  get<T>(request: Get, reply: z.ZodType<T>, waiting?: Waiting): Promise<T> {
    return this.call({ method: 'GET', ...request }, reply, waiting);
  }

  download(
    request: Get,
    keep: (chunks: AsyncIterable<Buffer>) => Promise<void>,
    waiting?: Waiting,
  ): Promise<void> {
    const get = { method: 'GET', ...request } as const;
    return this.named(this.remote.call(get, (reply) => keep(chunksOf(reply)), waiting));
  }

  post<T>(
    path: string,
    { message, file = [] }: { message: Buffer; file?: Chunks | undefined },
    reply: z.ZodType<T>,
    waiting?: Waiting,
  ): Promise<T> {
    async function* body(): AsyncGenerator<Buffer> {
      yield framed(message);
      yield* file;
    }
    return this.call({ method: 'POST', path, body: body() }, reply, waiting);
  }

  private async call<T>(request: HttpRequest, reply: z.ZodType<T>, waiting?: Waiting): Promise<T> {
    const bytes = await this.named(this.remote.call(request, readBytes, waiting));
    return readJson(reply, bytes, `The reply from ${this.remote.url}`);
  }

  private async named<T>(calling: Promise<T>): Promise<T> {
    try {
      return await calling;
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      throw new UnreachableError(`The ${this.role} at ${error.message}`, error.allAnswered);
    }
  }
}
