/** A time in milliseconds: as the clock on the spot showed it, and in UTC. */
export interface ClockReading {
  local: number;
  /** The same as `local` where the zone is not known. */
  utc: number;
  hasZone: boolean;
}

/** As exact as the file: from a year alone to a time with its offset. */
export const CAPTURE_TIME =
  /^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01])(T([01]\d|2[0-3]):[0-5]\d(:[0-6]\d)?(Z|[+-]\d\d:\d\d)?)?)?)?$/;

/** Whether a time in the form of `CAPTURE_TIME` has a day and a zone that exist. */
export function isRealTime(time: string): boolean {
  const day = time.slice(0, 10);
  const hasRealZone = !/T.*[+-]/.test(time) || /[+-](0\d|1[0-4]):[0-5]\d$/.test(time);
  return new Date(readClock(day).local).toISOString().startsWith(day) && hasRealZone;
}

const ZONE = /(?<=T.*)(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

/**
 * Reads anything from a year alone to a time with its zone, as its first moment. `Date.parse` would
 * use this machine's zone, and refuse a leap second.
 */
export function readClock(time: string): ClockReading {
  const parts = /^(\d+)(?:-(\d+))?(?:-(\d+))?(?:T(\d+):(\d+)(?::([\d.]+))?)?/.exec(time) ?? [];
  const part = (index: number, absent = 0): number => Number(parts[index] ?? absent);
  const midnight = new Date(0).setUTCFullYear(part(1), part(2, 1) - 1, part(3, 1));
  const local = midnight + Math.round(((part(4) * 60 + part(5)) * 60 + part(6)) * 1000);

  const zone = ZONE.exec(time);
  const [, sign, hours = 0, minutes = 0] = zone ?? [];
  const ahead = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  return { local, utc: local - ahead, hasZone: zone !== null };
}
