import { stdoutIsOpen } from './pipes';
import { safeJson, safeText } from './safe-text';

const STYLES = { strong: 1, faint: 2, alarm: 31, good: 32, caution: 33 } as const;
export type Style = keyof typeof STYLES;

/** Style is kept apart from text, so that all text can be made safe here, in one place. */
export type Line = string | { text: string; style: Style };

export interface Format {
  json?: boolean;
}

function write(
  stream: NodeJS.WriteStream,
  lines: Line[],
  done?: (error?: Error | null) => void,
): void {
  const colours = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const rendered = lines.map((line) => {
    if (typeof line === 'string') return `${safeText(line)}\n`;
    const text = safeText(line.text);
    return colours ? `\x1b[${STYLES[line.style]}m${text}\x1b[0m\n` : `${text}\n`;
  });
  stream.write(rendered.join(''), done);
}

/** Results. */
export function print(...lines: Line[]): void {
  if (stdoutIsOpen()) write(process.stdout, lines);
}

/** Resolves once the system has taken the lines, or with `false` if it never will. */
export function printFlushed(lines: Line[]): Promise<boolean> {
  if (!stdoutIsOpen()) return Promise.resolve(false);
  return new Promise((resolve) => write(process.stdout, lines, (error) => resolve(!error)));
}

/** A result that is a file, which must reach its reader byte for byte. */
export function printBytes(bytes: Buffer): void {
  if (stdoutIsOpen()) process.stdout.write(bytes);
}

/** Progress, advice and errors. */
export function note(...lines: Line[]): void {
  write(process.stderr, lines);
}

export function printResult({ json }: Format, value: unknown, ...lines: Line[]): void {
  print(...(json ? [safeJson(value)] : lines));
}

/** Prints items as they arrive, stops fetching when nobody reads, and says how many there were. */
export async function printEach<T>(
  format: Format,
  items: AsyncIterable<T>,
  view: (item: T) => Line[],
  limit = Infinity,
): Promise<number> {
  let count = 0;
  for await (const item of items) {
    printResult(format, item, ...view(item));
    if (++count >= limit || !stdoutIsOpen()) break;
  }
  return count;
}

/** The width to wrap and cut text to. Text for a file or a pipe is left whole. */
export function lineWidth(stream: NodeJS.WriteStream = process.stdout): number {
  return stream.isTTY && stream.columns > 0 ? Math.max(40, stream.columns) : Infinity;
}

/** Gives a function that reports each step of a long job on stderr. */
export function progressReporter({ json }: Format): (progress: string) => void {
  return (progress) => note(json ? safeJson({ progress }) : `${progress}…`);
}
