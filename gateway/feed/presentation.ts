import type { Request } from 'express';
import type { FeedEntry } from '../../protocol/feed';
import { type Ninjs, toNinjs } from '../../protocol/ninjs';

/** How entries are shown to one reader. */
export interface Presentation {
  item(entry: FeedEntry): FeedEntry | Ninjs;
  /** The entry as a server-sent event. Readers of the same entry share one buffer. */
  event(entry: FeedEntry): Buffer;
}

type Events = WeakMap<FeedEntry, { baseUrl: string; event: Buffer }>;

const EVENTS: Record<'json' | 'ninjs', Events> = { json: new WeakMap(), ninjs: new WeakMap() };

export function presentation(
  format: 'json' | 'ninjs',
  network: string,
  req: Request,
): Presentation {
  const baseUrl = format === 'ninjs' ? ownUrl(req) : '';
  const item: Presentation['item'] = (entry) =>
    format === 'ninjs' ? toNinjs(entry, { network, baseUrl }) : entry;
  return {
    item,
    event(entry) {
      const made = EVENTS[format].get(entry);
      if (made?.baseUrl === baseUrl) return made.event;
      const event = Buffer.from(`id: ${entry.cursor}\ndata: ${JSON.stringify(item(entry))}\n\n`);
      EVENTS[format].set(entry, { baseUrl, event });
      return event;
    },
  };
}

/** The gateway's address as this reader knows it. */
function ownUrl(req: Request): string {
  const url = `${req.protocol}://${req.host}`;
  return URL.canParse(url) ? new URL(url).origin : 'http://localhost';
}
