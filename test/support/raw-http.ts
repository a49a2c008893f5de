import { once } from 'node:events';
import { connect } from 'node:net';
import type { Json } from './http';
import { until } from './wait';

/** Connections that send exactly what a test writes, closed after each test. */
export function useRawConnections() {
  const closers: (() => void)[] = [];
  afterEach(() => closers.splice(0).forEach((close) => close()));

  return async (url: string, first = '') => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
    closers.push(() => socket.destroy());
    await once(socket, 'connect');
    socket.write(first);
    let text = '';
    let isReading = false;

    /** Until it is called, the connection takes nothing that is sent to it. */
    async function answer(): Promise<{ status: number; head: string; body: Json }> {
      if (!isReading) socket.setEncoding('utf8').on('data', (more: string) => (text += more));
      isReading = true;
      await until('an answer comes', () => text.endsWith('}') || socket.destroyed);
      const [head = '', body = '{}'] = text.split('\r\n\r\n');
      text = '';
      return { status: Number(head.split(' ')[1]), head, body: JSON.parse(body) };
    }

    /** Sends the pieces one by one, as a slow link would. */
    function trickle(pieces: string[], everyMs: number): void {
      const timer = setInterval(() => {
        const piece = pieces.shift();
        if (piece !== undefined && socket.writable) socket.write(piece);
      }, everyMs);
      closers.push(() => clearInterval(timer));
    }

    return { socket, answer, trickle };
  };
}

export function requestHead(line: string, headers: Record<string, string | number> = {}): string {
  const lines = Object.entries({ Host: '127.0.0.1', ...headers }).map(([k, v]) => `${k}: ${v}`);
  return [`${line} HTTP/1.1`, ...lines, '', ''].join('\r\n');
}
