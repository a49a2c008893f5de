export const GAP = 10;
/** Under each picture. The style sheet gives the caption this height. */
export const CAPTION_HEIGHT = 50;

export interface Row {
  top: number;
  /** Of the pictures, without their captions. */
  height: number;
  boxes: { index: number; left: number; width: number }[];
}

/**
 * Fills each row's width with pictures of one height, near `wanted`. A row depends only on the
 * pictures up to the one after it, so adding more at the end moves none but the last row.
 */
export function layRows(ratios: readonly number[], width: number, wanted: number): Row[] {
  const rows: Row[] = [];
  const heightOf = (sum: number, count: number): number => (width - GAP * (count - 1)) / sum;
  const miss = (height: number): number => Math.abs(Math.log(Math.max(height, 1) / wanted));

  for (let first = 0, top = 0; first < ratios.length;) {
    let count = 1;
    let sum = ratios[first] ?? 1;
    for (let next; (next = ratios[first + count]) !== undefined; count++, sum += next) {
      if (miss(heightOf(sum + next, count + 1)) > miss(heightOf(sum, count))) break;
    }
    const isLast = first + count === ratios.length;
    const height = Math.min(heightOf(sum, count), isLast ? wanted * 1.15 : Infinity);
    let left = 0;
    const boxes = ratios.slice(first, first + count).map((ratio, place) => {
      const box = { index: first + place, left, width: ratio * height };
      left += box.width + GAP;
      return box;
    });
    rows.push({ top, height, boxes });
    top += height + CAPTION_HEIGHT + GAP;
    first += count;
  }
  return rows;
}

export function bottomOf(row: Row | undefined): number {
  return row ? row.top + row.height + CAPTION_HEIGHT : 0;
}

/** The first row that reaches below `y`, or the number of rows. */
export function rowAt(rows: readonly Row[], y: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (bottomOf(rows[middle]) > y) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The picture that an arrow key leads to. */
export function neighbour(rows: readonly Row[], index: number, key: string): number | undefined {
  if (key === 'ArrowLeft' || key === 'ArrowRight') return index + (key === 'ArrowLeft' ? -1 : 1);
  if (key !== 'ArrowUp' && key !== 'ArrowDown') return undefined;
  const row = rows.findIndex(({ boxes }) => boxes.some((box) => box.index === index));
  const from = rows[row]?.boxes.find((box) => box.index === index);
  const boxes = rows[row + (key === 'ArrowUp' ? -1 : 1)]?.boxes;
  return from && boxes?.findLast(({ left }) => left <= from.left + from.width / 2)?.index;
}
