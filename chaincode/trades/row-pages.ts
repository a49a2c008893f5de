import type { Page } from '../../protocol/http/replies';
import { fillPage } from '../runtime/page';
import type { Row, State } from '../runtime/state';
import { type Bounds, lastPart, type Table } from '../runtime/table';
import { rowName } from './statement';
import { inboxes, type Posting, postings, wallets } from './tables';

// Rows are keyed by the submitting gateway's clock, so a new one can land behind any cursor that is
// only a key. A reader therefore goes by date through the rows that had been posted when it began,
// and by number through later postings. Its cursor says how far it is in which of the two.

/** Each costs a round trip to the peer. */
const POSTINGS_PER_PAGE = 100;

export interface RowQuery {
  account: string;
  from?: string | undefined;
  to?: string | undefined;
  after: string;
  limit: number;
}

interface Position {
  isByDate: boolean;
  /** By date: the last posting that the reading covers. Otherwise the one that `row` is in. */
  posting: number;
  row: string;
}

const cursorAt = ({ isByDate, posting, row }: Position): string =>
  `${isByDate ? 'd' : 'n'}${posting}_${row}`;

const placeIn = (row: string): string => row.slice(0, row.lastIndexOf(':'));

const covers = ({ place, first, last }: Posting, row: string): boolean =>
  rowName(place, first) <= row && row <= rowName(place, last);

/** One page of a table that is keyed as the statement's rows are. No cursor of it skips a row. */
export async function pageOfRows<Value, Item>(
  state: State,
  table: Table<Value>,
  query: RowQuery,
  present: (value: Value, row: string) => Item | Promise<Item>,
): Promise<Page<Item>> {
  const { account, from = '', to } = query;
  const count = (await state.get(wallets.at(account)))?.postings ?? 0;
  const start = await positionOf(state, query, count);
  const firstNumber = start.isByDate ? start.posting + 1 : start.posting;
  const lastNumber = Math.min(count, firstNumber + POSTINGS_PER_PAGE - 1);

  async function* byDate(): AsyncGenerator<[Position, Value | undefined]> {
    const bounds = { from, after: start.row, before: to };
    for await (const [key, value] of rowsPostedBy(state, table, account, start.posting, bounds)) {
      yield [{ ...start, row: lastPart(key) }, value];
    }
  }

  async function* rows(): AsyncGenerator<[Position, Value | undefined]> {
    if (start.isByDate) yield* byDate();
    const numbers = postings.range([account], { from: firstNumber, before: lastNumber + 1 });
    for await (const [numbered, { place, first, last }] of state.scan(numbers)) {
      if (place < from || (to !== undefined && place >= to)) continue;
      const posting = Number(lastPart(numbered));
      const after = posting === start.posting ? start.row : undefined;
      const bounds = { from: rowName(place, first), after, before: rowName(place, last + 1) };
      for await (const [key, value] of state.scan(table.range([account], bounds))) {
        yield [{ isByDate: false, posting, row: lastPart(key) }, value];
      }
    }
  }

  const paging = { after: cursorAt(start), limit: query.limit };
  const page = await fillPage(rows(), paging, async ([position, value]) => [
    cursorAt(position),
    value === undefined ? undefined : await present(value, position.row),
  ]);
  if (page.more || lastNumber === 0) return page;
  const { place, last } = await state.require(postings.at(account, lastNumber));
  const cursor = cursorAt({ isByDate: false, posting: lastNumber, row: rowName(place, last) });
  return { items: page.items, cursor, more: lastNumber < count };
}

/** An account's rows by date. Those that came after the posting `number` have no value. */
export async function* rowsPostedBy<Value>(
  state: State,
  table: Table<Value>,
  account: string,
  number: number,
  bounds: Bounds,
): AsyncGenerator<Row<Value | undefined>> {
  const later = await postingsAfter(state, account, number);
  for await (const [key, value] of state.scan(table.range([account], bounds))) {
    const row = lastPart(key);
    const isLater = later.get(placeIn(row))?.some((posting) => covers(posting, row));
    yield [key, isLater ? undefined : value];
  }
}

async function positionOf(
  state: State,
  { account, after }: RowQuery,
  count: number,
): Promise<Position> {
  if (after === '') return { isByDate: true, posting: count, row: '' };
  // A row's name alone is a cursor from format 1, which is older than every posting.
  const [, mode = 'd', number = 0, row = after] = /^([dn])(\d{1,15})_(.*)$/.exec(after) ?? [];
  const posting = Math.min(Number(number), count);
  if (mode === 'd') return { isByDate: true, posting, row };
  const found = await state.get(postings.at(account, Number(number)));
  if (found && covers(found, row)) return { isByDate: false, posting, row };
  // A restore from a backup has lost that posting, and its number may by now be another's.
  return { isByDate: true, posting: count, row };
}

/** By place, all that an account has after the posting `number`, with those still to be made. */
async function postingsAfter(
  state: State,
  account: string,
  number: number,
): Promise<Map<string, Posting[]>> {
  const later = new Map<string, Posting[]>();
  const add = (posting: Posting): unknown =>
    later.get(posting.place)?.push(posting) ?? later.set(posting.place, [posting]);
  for await (const [, posting] of state.scan(postings.range([account], { after: number }))) {
    add(posting);
  }
  for await (const [key, { lastRow }] of state.scan(inboxes.range([account]))) {
    if (lastRow) add({ place: lastPart(key), first: 1, last: lastRow });
  }
  return later;
}
