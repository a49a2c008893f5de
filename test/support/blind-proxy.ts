import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/**
 * Where a trap stops a request:
 * - `before`: the broker gets none of it;
 * - `midway`: the broker gets all but its last byte;
 * - `unanswered`: the broker has accepted it, and the sender never hears so;
 * - `answered`: the broker has accepted it, and the sender hears so after the action.
 */
export type Moment = 'before' | 'midway' | 'unanswered' | 'answered';

interface Trap {
  path: string;
  moment: Moment;
  skip: number;
  spring(fault?: string): Promise<void>;
}

export type BlindProxy = Awaited<ReturnType<typeof blindProxy>>;

/** A loopback proxy in front of one broker, with which a test acts at an exact point of a request. */
export async function blindProxy(port: number) {
  /** The requests that the broker answered, whether or not their senders heard. */
  const posts: { path: string; body: Buffer; status: number }[] = [];
  let armed: Trap | undefined;

  const server = createServer(async (req, res) => {
    const { method, headers, url: path = '' } = req;
    const trap = armed?.path === path && armed.skip-- === 0 ? armed : undefined;
    if (trap) armed = undefined;
    try {
      const body = await buffer(req);
      if (trap?.moment === 'before') return await trap.spring();
      const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false });
      onward.on('error', () => undefined);
      res.on('close', () => onward.destroy());
      if (trap?.moment === 'midway') {
        onward.write(body.subarray(0, -1));
        return await trap.spring();
      }
      const [reply] = (await once(onward.end(body), 'response')) as [IncomingMessage];
      const [status, answer] = [reply.statusCode!, await buffer(reply)];
      if (method === 'POST') posts.push({ path, body, status });
      await trap?.spring(status === 200 ? undefined : `${path} was refused: ${answer}`);
      if (trap?.moment !== 'unanswered') res.writeHead(status).end(answer);
    } catch (error) {
      await trap?.spring(`${path} failed by itself: ${error}`);
    } finally {
      if (!res.writableEnded) res.destroy();
    }
  });
  // A test's own pairings can keep it from reusing a connection in time.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Runs `action` at that moment of the next request for `path` but `skip`, and then resolves. */
  function trap(path: string, moment: Moment, action: () => unknown = () => undefined, skip = 0) {
    return new Promise<void>((done, fail) => {
      const spring = async (fault?: string) => {
        if (fault) return fail(new Error(fault));
        await Promise.resolve()
          .then(action)
          .then(() => done(), fail);
      };
      armed = { path, moment, skip, spring };
    });
  }

  async function close() {
    server.close().closeAllConnections();
    await once(server, 'close');
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, posts, trap, close };
}
