import Table from 'cli-table3';
import { type Format, type Line, lineWidth, print, printEach, type Style } from './output';
import { stdoutIsOpen } from './pipes';
import { oneLine, safeText } from './safe-text';

/** A field with no value is left out. */
export type Field = [label: string, value: string | null | undefined, style?: Style];

const LABEL_WIDTH = 14;
const READABLE_WIDTH = 110;

/** Labels in one column and values in another, where no line of a value can pass for a label. */
export function fields(rows: Field[], width = lineWidth()): Line[] {
  const valueWidth = (width === Infinity ? width : Math.min(width, READABLE_WIDTH)) - LABEL_WIDTH;
  return rows.flatMap(([label, value, style]) => {
    if (!value) return [];
    const lines = safeText(value)
      .split('\n')
      .flatMap((paragraph) => wrap(paragraph, valueWidth));
    const text = label.padEnd(LABEL_WIDTH) + lines.join(`\n${' '.repeat(LABEL_WIDTH)}`);
    return [style ? { text, style } : text];
  });
}

function wrap(paragraph: string, width: number): string[] {
  const lines: string[] = [];
  let line = '';
  for (const word of paragraph.split(/ +/)) {
    if (line !== '' && line.length + 1 + word.length > width) {
      lines.push(line);
      line = '';
    }
    line += line === '' ? word : ` ${word}`;
  }
  return [...lines, line];
}

export interface Column<T> {
  head: string;
  cell: (item: T) => string;
  align?: 'right';
}

const EDGES = ['top', 'bottom'].flatMap((edge) =>
  ['', '-mid', '-left', '-right'].map((part) => edge + part),
);
const RULES = ['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'];
const NO_BORDERS = Object.fromEntries([...EDGES, ...RULES].map((name) => [name, '']));

/** A table must be held whole to be measured, so a long list comes as several. */
const ROWS_PER_TABLE = 200;

export async function printTable<T>(
  format: Format,
  items: AsyncIterable<T>,
  columns: Column<T>[],
): Promise<number> {
  if (format.json) return printEach(format, items, () => []);
  const rows: T[] = [];
  let count = 0;
  for await (const item of items) {
    count++;
    rows.push(item);
    if (rows.length === ROWS_PER_TABLE) print(...table(columns, rows.splice(0)));
    if (!stdoutIsOpen()) break;
  }
  if (rows.length > 0) print(...table(columns, rows));
  return count;
}

export function table<T>(columns: Column<T>[], items: T[]): Line[] {
  const layout = new Table({
    head: columns.map(({ head }) => head),
    colAligns: columns.map(({ align }) => align ?? 'left'),
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  layout.push(...items.map((item) => columns.map(({ cell }) => oneLine(cell(item)))));
  const [head = '', ...body] = layout.toString().replace(/ +$/gm, '').split('\n');
  return [{ text: head, style: 'strong' }, ...body];
}
