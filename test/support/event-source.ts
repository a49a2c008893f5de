import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { EventSource } from 'eventsource';
import type { Json } from './http';
import { until } from './wait';

export type Stream = Awaited<ReturnType<typeof openStream>>;

/** Reads server-sent events as a browser does, and keeps all that came. */
export async function openStream(url: string, headers: Record<string, string>) {
  const request = get(url, { agent: false, headers: { Accept: 'text/event-stream', ...headers } });
  const [reply] = (await once(request, 'response')) as [IncomingMessage];
  const stream = {
    reply,
    text: '',
    entries: [] as Json[],
    problem: undefined as Json,
    lastEventId: undefined as string | undefined,
    hasEnded: false,
    close: () => void request.destroy(),
    ended: () => until('the stream ends', () => stream.hasEnded),
    async received(count: number) {
      await until(`${count} entries arrive`, () => stream.entries.length >= count);
      return stream.entries;
    },
  };

  let rest = '';
  reply.setEncoding('utf8').on('data', (text: string) => {
    stream.text += text;
    const blocks = (rest + text).split('\n\n');
    rest = blocks.pop()!;
    for (const lines of blocks.map((block) => block.split('\n'))) {
      const field = (name: string) =>
        lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
      stream.lastEventId = field('id') ?? stream.lastEventId;
      if (field('event') === 'problem') stream.problem = JSON.parse(field('data')!);
      else if (field('data')) stream.entries.push(JSON.parse(field('data')!));
    }
  });
  reply.on('error', () => undefined).on('close', () => (stream.hasEnded = true));
  request.on('error', () => undefined);
  await until('the stream begins', () => stream.text !== '' || stream.hasEnded);
  return stream;
}

/**
 * Reads with the `eventsource` package, whose first connection is cut after its first chunk.
 * `meanwhile` runs before it may reconnect. Gives all that `onmessage` got, up to the first entry.
 */
export async function afterEarlyCut(url: string, token: string, meanwhile: () => Promise<unknown>) {
  let missed: Promise<unknown> | undefined;
  const source = new EventSource(url, {
    async fetch(input, init) {
      await missed;
      const headers = { ...init.headers, Authorization: `Bearer ${token}` };
      const reply = await fetch(input, { ...init, headers });
      if (missed) return reply;
      const reader = reply.body!.getReader();
      const { value } = await reader.read();
      await reader.cancel();
      missed = meanwhile();
      return new Response(value, reply);
    },
  });
  const messages: string[] = [];
  source.onmessage = ({ data }) => messages.push(data);
  try {
    await until('an entry arrives after the cut', () => messages.length > 0);
    return messages.map((data): Json => JSON.parse(data));
  } finally {
    source.close();
  }
}

/** Opens streams with a bearer, and closes them after each test. */
export function useStreams() {
  const opened: Stream[] = [];
  afterEach(() => opened.splice(0).forEach((stream) => stream.close()));
  return async (
    at: { url: string },
    by: { token: string },
    path: string,
    lastEventId?: unknown,
  ) => {
    const stream = await openStream(at.url + path, {
      Authorization: `Bearer ${by.token}`,
      ...(lastEventId === undefined ? {} : { 'Last-Event-ID': String(lastEventId) }),
    });
    opened.push(stream);
    return stream;
  };
}
