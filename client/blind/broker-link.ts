import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import type { BlindCharter, Role } from '../../confidential/blind/charter';
import { BrokerStatus, PATHS } from '../../confidential/blind/messages';
import { framed } from '../../confidential/bytes';
import { RefusalError } from '../../protocol/refusals';
import { fingerprintOf } from '../../protocol/sealed';
import { SetupError } from '../../protocol/setup-error';
import { Remote, type Transport, type Waiting } from '../confidential/remote';
import { UnreachableError } from '../errors';
import { chunksOf, TransportError, type HttpRequest, readReply } from '../exchange';

const FILE_TYPE = 'application/octet-stream';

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
  async status(waiting?: Waiting): Promise<BrokerStatus> {
    const status = await this.call({ method: 'GET', path: PATHS.status }, BrokerStatus, waiting);
    const { charter, role, remote } = this;
    if (status.fingerprint !== fingerprintOf(charter.brokers[role].keys)) {
      throw new SetupError(
        `What answers at ${remote.url} is not this charter's ${role}. If it was set up anew, you need its new charter, and a new name or folder.`,
      );
    }
    if (status.authority === fingerprintOf(charter.authority)) return status;
    throw new SetupError(`The ${role} at ${remote.url} serves another authority.`);
  }

  async get<T>(request: Get, reply: z.ZodType<T>, waiting?: Waiting): Promise<T> {
    try {
      return await this.call({ method: 'GET', ...request }, reply, waiting);
    } catch (error) {
      // Another authority's broker refuses too, and for a reason that would mislead.
      if (error instanceof RefusalError) await this.status(waiting);
      throw error;
    }
  }

  download(
    request: Get,
    keep: (chunks: AsyncIterable<Buffer>) => Promise<void>,
    waiting?: Waiting,
  ): Promise<void> {
    const get = { method: 'GET', ...request } as const;
    function read(reply: IncomingMessage): Promise<void> {
      const type = reply.headers['content-type'] ?? FILE_TYPE;
      if (type !== FILE_TYPE) throw new TransportError('lost', 'its reply is not a file');
      return keep(chunksOf(reply));
    }
    return this.named(this.remote.call(get, read, waiting));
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

  /** A proxy's page in the place of a reply is an outage, whatever its status. */
  private call<T>(request: HttpRequest, schema: z.ZodType<T>, waiting?: Waiting): Promise<T> {
    async function read(reply: IncomingMessage): Promise<T> {
      const parsed = schema.safeParse(await readReply(reply));
      if (parsed.success) return parsed.data;
      throw new TransportError('lost', "its reply is not a broker's");
    }
    return this.named(this.remote.call(request, read, waiting));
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
