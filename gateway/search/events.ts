import type Database from 'libsql';
import type { Asset } from '../../protocol/asset';
import { textsIn } from '../../protocol/filter';
import type { EventsQuery } from '../../protocol/http/inputs';
import type { EventGroup, Page } from '../../protocol/http/replies';

/** The assets on offer that name an event. `event` is spelt as a filter compares it. */
export const EVENTS_SCHEMA = `
  CREATE TABLE IF NOT EXISTS in_event (
    position INTEGER PRIMARY KEY,
    event TEXT NOT NULL,
    photographer TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS by_event ON in_event (event, photographer);
  CREATE INDEX IF NOT EXISTS latest_by_event ON in_event (event);
  CREATE INDEX IF NOT EXISTS by_photographer ON in_event (photographer);
`;

const SHOWN_PICTURES = 4;

export function eventWriter(database: Database.Database): (position: number, asset: Asset) => void {
  const drop = database.prepare('DELETE FROM in_event WHERE position = ?');
  const add = database.prepare('INSERT INTO in_event VALUES (?, ?, ?)');
  return (position, asset) => {
    if (asset.version > 1) drop.run([position]);
    const [event] = textsIn(asset, 'event');
    if (event && asset.status === 'available') add.run([position, event, asset.photographer]);
  };
}

/** By their latest picture, newest first. It walks back from there, so old events cost nothing. */
export function listEvents(
  database: Database.Database,
  { photographer, after = 0, limit }: EventsQuery,
): Page<EventGroup, number> {
  const hers = photographer === undefined ? '' : 'AND photographer = :photographer';
  const all = <Row>(sql: string, values: object): Row[] =>
    database
      .prepare(sql)
      .raw()
      .all({ ...values, ...(hers && { photographer }) }) as Row[];

  const rows = all<[number, string]>(
    `SELECT position, event FROM in_event AS one WHERE position < :before ${hers}
       AND position = (SELECT max(position) FROM in_event WHERE event = one.event ${hers})
     ORDER BY position DESC LIMIT :limit`,
    { before: after || Number.MAX_SAFE_INTEGER, limit: limit + 1 },
  );
  const page = rows.slice(0, limit);
  const items = page.map(([, event]): EventGroup => {
    const within = `WHERE event = :event ${hers}`;
    const [[pictures] = [0]] = all<[number]>(`SELECT count(*) FROM in_event ${within}`, { event });
    const latest = all<[string]>(
      `SELECT json FROM in_event CROSS JOIN assets USING (position) ${within}
       ORDER BY in_event.position DESC LIMIT ${SHOWN_PICTURES}`,
      { event },
    ).map(([json]) => JSON.parse(json) as Asset);
    return { name: latest[0]?.event ?? event, pictures, latest };
  });
  return { items, cursor: page.at(-1)?.[0] ?? after, more: rows.length > limit };
}
