import type { StoreCheckPage } from '../protocol/http/store';
import { type Connection, jsonPost } from './connection';
import { readReply } from './exchange';

export async function* checkStore(
  connection: Connection,
  after: string | undefined,
): AsyncGenerator<StoreCheckPage, void> {
  for (let cursor = after; ;) {
    const request = jsonPost('/v1/store/check', { after: cursor });
    const page = await connection.withProof({
      request: () => request,
      read: readReply<StoreCheckPage>,
    });
    yield page;
    if (!page.more) return;
    cursor = page.cursor;
  }
}
