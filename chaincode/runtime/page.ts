import type { Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';

/** Leaves room in a message for the largest single item. */
const PAGE_BYTES = LIMITS.messageBytes / 2;

/** A page that leaves rows out ends here, even if it is still empty. */
const MAX_ROWS = 1000;

/** Bounds a page by the items that it holds and by the bytes that were read to make it. */
export class PageBudget {
  private items = 0;
  private bytes = 0;

  constructor(private readonly limit: number) {}

  get isFull(): boolean {
    return this.items >= this.limit || this.bytes >= PAGE_BYTES;
  }

  examine(value: unknown): void {
    this.bytes += Buffer.byteLength(JSON.stringify(value));
  }

  count(): void {
    this.items += 1;
  }
}

/** Fills one page from `rows`. An empty page keeps the cursor that it was asked for. */
export async function fillPage<Row, Item, Cursor>(
  rows: AsyncIterable<Row> | Iterable<Row>,
  { after, limit }: { after: Cursor; limit: number },
  present: (row: Row) => Promise<[Cursor, Item | undefined]> | [Cursor, Item | undefined],
): Promise<Page<Item, Cursor>> {
  const page: Page<Item, Cursor> = { items: [], cursor: after, more: false };
  const budget = new PageBudget(limit);
  let count = 0;
  for await (const row of rows) {
    if (budget.isFull || count++ === MAX_ROWS) return { ...page, more: true };
    const [cursor, item] = await present(row);
    page.cursor = cursor;
    if (item === undefined) continue;
    page.items.push(item);
    budget.examine(item);
    budget.count();
  }
  return page;
}
