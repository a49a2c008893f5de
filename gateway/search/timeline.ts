import type Database from 'libsql';

// Times nearly rise with positions, but gateways' clocks differ. So each end of a period has a
// table of its own, in which they do rise together: it keeps only the rows that no other outdoes.
export const TIMELINE_SCHEMA = `
  CREATE TABLE IF NOT EXISTS first_from (position INTEGER PRIMARY KEY, time TEXT NOT NULL UNIQUE);
  CREATE TABLE IF NOT EXISTS last_until (position INTEGER PRIMARY KEY, time TEXT NOT NULL UNIQUE);
`;

/** The first position that was published at or after a time. */
export const FIRST_FROM = 'SELECT position FROM first_from WHERE time >= ? ORDER BY time LIMIT 1';

/** The last position that was published before a time. */
export const LAST_BEFORE =
  'SELECT position FROM last_until WHERE time < ? ORDER BY time DESC LIMIT 1';

const LAST_UNTIL = 'SELECT position FROM last_until WHERE time <= ? ORDER BY time DESC LIMIT 1';

type NotePublication = (position: number, time: string) => void;

/** Nothing is taken out with an asset: bounds that are too wide cost only time. */
export function timelineWriter(database: Database.Database): NotePublication {
  const firstFrom = database.prepare(FIRST_FROM).raw();
  const lastUntil = database.prepare(LAST_UNTIL).raw();
  // The + keeps SQLite off the index in which the condition covers nearly every row.
  const dropFirsts = database.prepare('DELETE FROM first_from WHERE position >= ? AND +time <= ?');
  const dropLasts = database.prepare('DELETE FROM last_until WHERE +position <= ? AND time >= ?');
  const addFirst = database.prepare('INSERT INTO first_from VALUES (?, ?)');
  const addLast = database.prepare('INSERT INTO last_until VALUES (?, ?)');
  return (position, time) => {
    const [first = Infinity] = (firstFrom.get([time]) as [number] | undefined) ?? [];
    if (position < first) {
      dropFirsts.run([position, time]);
      addFirst.run([position, time]);
    }
    const [last = 0] = (lastUntil.get([time]) as [number] | undefined) ?? [];
    if (position > last) {
      dropLasts.run([position, time]);
      addLast.run([position, time]);
    }
  };
}
