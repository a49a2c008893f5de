import type { FeedEntry, FeedPage } from '../../protocol/feed';
import type { ReadingQuery } from '../../protocol/http/feed-inputs';
import type { Page } from '../../protocol/http/replies';
import type { Ninjs } from '../../protocol/ninjs';
import { parse } from '../../protocol/parse';
import { throwIfRefused, unwrap } from '../../protocol/refusals';
import { Count, typed } from '../../protocol/scalars';
import type { Subscription } from '../../protocol/subscription';
import { refusalFor } from '../http/problem';
import { type Call, ok, type Reply } from '../http/route';
import { endStream, streamEvents } from './event-stream';
import { feedHead, vetCursor } from './head';
import { type Presentation, presentation } from './presentation';
import type { Listening, Source } from './source';
import type { Waiter } from './waiter';
import { whileWaiting } from './while-waiting';

type FeedCall = Call<{ scope: 'read' }, unknown, ReadingQuery, unknown>;

interface Feed {
  source: Source;
  subscription?: Subscription;
}

/** Answers with a page, with a page that was waited for, or with a stream: whichever was asked. */
export async function deliver(
  call: FeedCall,
  feed: Feed,
): Promise<Reply<Page<FeedEntry | Ninjs, number>> | undefined> {
  const { services, query, req, res } = call;
  const shown = presentation(query.format, services.network, req);
  const after = query.after ?? feed.subscription?.cursor ?? 0;
  res.vary('Accept');
  if (req.method === 'GET' && req.accepts('json', 'text/event-stream') === 'text/event-stream') {
    await stream(call, feed, after, shown);
    return undefined;
  }
  let page = await feed.source.page(after, query.limit);
  if (page.cursor === after) await vetCursor(services.reader, after);
  if (query.wait > 0 && page.items.length === 0) page = await longPoll(call, feed, page);
  return ok({ ...page, items: page.items.map((entry) => shown.item(entry)) });
}

async function stream(
  call: FeedCall,
  feed: Feed,
  asked: number | 'latest',
  shown: Presentation,
): Promise<void> {
  const { services, req, res } = call;
  const lastEventId = req.get('Last-Event-ID');
  const start = lastEventId ? unwrap(parse(typed(Count), lastEventId, 'Last-Event-ID')) : asked;
  if (start !== 'latest') await vetCursor(services.reader, start);
  const after = start === 'latest' ? await feedHead(services.reader) : start;
  // A subscription's own cursor is not the reader's: another device may move it meanwhile.
  const isSaved = feed.subscription && !lastEventId && call.query.after === undefined;
  const knowsCursor = start !== 'latest' && !isSaved;

  await whileListening(call, feed, async (listening, waiter) => {
    try {
      await streamEvents({ res, listening, waiter, shown, after, knowsCursor });
    } catch (err) {
      if (!res.headersSent) throw err;
      req.log.warn({ err }, 'a stream failed');
      waiter.end(refusalFor(err));
    }
    endStream(res, waiter.ended?.refusal);
  });
}

function longPoll(call: FeedCall, feed: Feed, empty: FeedPage): Promise<FeedPage> {
  const { limit, wait } = call.query;
  return whileListening(call, feed, async (listening, waiter) => {
    const timer = setTimeout(waiter.end, wait * 1000);
    try {
      let page = empty;
      do page = await listening.read(page.cursor, limit);
      while (page.items.length === 0 && (page.more ? !waiter.ended : await waiter.sleep()));
      const refusal = waiter.ended?.refusal;
      throwIfRefused(refusal && { ok: false, refusal });
      return page;
    } finally {
      clearTimeout(timer);
    }
  });
}

function whileListening<T>(
  call: FeedCall,
  { source, subscription }: Feed,
  work: (listening: Listening, waiter: Waiter) => Promise<T>,
): Promise<T> {
  return whileWaiting(call, subscription, async (waiter) => {
    const listening = source.listen(waiter.wake);
    try {
      return await work(listening, waiter);
    } finally {
      listening.stop();
    }
  });
}
