import type { IncomingMessage } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { MIB } from '../protocol/limits';
import { timedChunks } from '../support/timed-chunks';
import { chunksOf, TransportError } from './exchange';

const MAX_EVENT_LENGTH = 4 * MIB;
const BEFORE_BLANK_LINE = /\n(?=[\r\n])/g;

/** A heartbeat has no `data`, and may have an `id`. */
export interface ServerEvent {
  id?: string;
  event?: string;
  data?: string;
}

/**
 * Reads server-sent events, no faster than they are asked for. One that is cut short is dropped.
 *
 * A gateway reports progress with an `id` alone, and the parser drops an event that has no data.
 * So every event gets an empty last line of data on its way in, and loses it on its way out.
 */
export async function* eventsOf(
  reply: IncomingMessage,
  silenceMs: number,
): AsyncGenerator<ServerEvent, void> {
  const events: ServerEvent[] = [];
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: ({ data, ...rest }) => events.push(data ? { ...rest, data: data.slice(0, -1) } : rest),
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded')
        throw new TransportError('lost', 'an event is far too long');
    },
  });
  const silence = (): TransportError =>
    new TransportError('silent', `no heartbeat for ${silenceMs / 1000} s`);
  const decoder = new StringDecoder();
  let lastCharacter = '\n';
  reply.setTimeout(0);
  for await (const chunk of chunksOf(timedChunks(reply, silenceMs, silence))) {
    const text = lastCharacter + decoder.write(chunk);
    parser.feed(text.replace(BEFORE_BLANK_LINE, '\ndata:\n').slice(1));
    lastCharacter = text.slice(-1);
    yield* events.splice(0);
  }
}
