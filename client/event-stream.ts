import type { IncomingMessage } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { MIB } from '../protocol/limits';
import { chunksOf, Fault } from './exchange';

const MAX_EVENT_LENGTH = 4 * MIB;

/** What stands between two blank lines. A heartbeat has no `data`, and may have an `id`. */
export interface ServerEvent {
  id?: string;
  event?: string;
  data?: string;
}

/**
 * Reads server-sent events, no faster than they are asked for. One that is cut short is dropped.
 * Ready-made parsers hide an `id` that has no data, which is how a gateway reports progress.
 */
export async function* eventsOf(
  reply: IncomingMessage,
  silenceMs: number,
): AsyncGenerator<ServerEvent, void> {
  const decoder = new StringDecoder();
  let unfinished = '';
  let event: ServerEvent = {};
  for await (const chunk of chunksUntilSilent(reply, silenceMs)) {
    const lines = (unfinished + decoder.write(chunk)).split(/\r?\n/);
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (line === '') yield event;
      event = line === '' ? {} : withField(event, line);
    }
    if (unfinished.length + (event.data?.length ?? 0) > MAX_EVENT_LENGTH) {
      throw new Fault('lost', 'an event is far too long');
    }
  }
}

function withField(event: ServerEvent, line: string): ServerEvent {
  const [, name, value = ''] = /^(id|event|data): ?(.*)$/s.exec(line) ?? [];
  if (name === undefined) return event;
  const earlier = name === 'data' && event.data !== undefined ? `${event.data}\n` : '';
  return { ...event, [name]: earlier + value };
}

/** Only time spent waiting counts: a socket's own timer would blame the gateway for a slow consumer. */
async function* chunksUntilSilent(
  reply: IncomingMessage,
  silenceMs: number,
): AsyncGenerator<Buffer, void> {
  const giveUp = (): void => {
    reply.destroy(new Fault('silent', `no heartbeat for ${silenceMs / 1000} s`));
  };
  reply.setTimeout(0);
  let timer = setTimeout(giveUp, silenceMs);
  try {
    for await (const chunk of chunksOf(reply)) {
      clearTimeout(timer);
      yield chunk;
      timer = setTimeout(giveUp, silenceMs);
    }
  } finally {
    clearTimeout(timer);
  }
}
