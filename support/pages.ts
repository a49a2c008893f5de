/** The items of every page of a list, fetched as they are needed. */
export async function* everyItem<Item, Cursor>(
  start: Cursor,
  read: (after: Cursor) => Promise<{ items: Item[]; cursor: Cursor; more: boolean }>,
): AsyncGenerator<Item> {
  for (let [cursor, more] = [start, true]; more;) {
    const page = await read(cursor);
    yield* page.items;
    ({ cursor, more } = page);
  }
}
