const DATE = String.raw`(?<year>\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d)`;
const TIME = String.raw`[T ](?<clock>(?:[01]\d|2[0-3]):[0-5]\d)(?<seconds>:[0-5]\d)?(?:[.,]\d+)?`;
const ZONE = String.raw`(?<zone>Z|[+-](?:0\d|1[0-4]):?[0-5]\d)`;
const DATE_TIME = new RegExp(`^${DATE}(?:${TIME}${ZONE}?)?)?)?$`);

/** ISO 8601 in whole seconds and no more exact than `text`, or undefined if it is no real date. */
export function wellFormedDate(text: string): string | undefined {
  // EXIF separates a date's parts with colons, and some programs copy that into XMP.
  const iso = text.replace(/^(\d{4}):(\d\d):(\d\d)/, '$1-$2-$3');
  const { year, month, day, clock, seconds, zone } = DATE_TIME.exec(iso)?.groups ?? {};
  if (year === undefined || !isOnCalendar(year, month, day)) return undefined;

  const date = [year, month, day].filter((part) => part !== undefined).join('-');
  if (clock === undefined) return date;
  return `${date}T${clock}${seconds ?? ':00'}${zone?.replace(/(\d\d):?(\d\d)/, '$1:$2') ?? ''}`;
}

function isOnCalendar(year: string, month = '01', day = '01'): boolean {
  const date = `${year}-${month}-${day}`;
  const time = Date.parse(date);
  return Number(year) > 1 && !Number.isNaN(time) && new Date(time).toISOString().startsWith(date);
}

/** The date and the clock of a time, as far as they are known. Editors write midnight for unknown. */
function known(time: string): string {
  return time.slice(0, 19).replace(/T00:00:00$|(?<=T\d\d:\d\d):00$/, '');
}

function zoneOf(time: string): string {
  return time.slice(19).replace('Z', '+00:00');
}

/** Whether `fuller` says all that `time` says, and perhaps more. */
export function spellsOut(fuller: string, time: string): boolean {
  if (!fuller.startsWith(known(time))) return false;
  return known(time).length <= 10 || zoneOf(time) === '' || zoneOf(time) === zoneOf(fuller);
}

/** The first well-formed time, made fuller by each later one that agrees with it. */
export function fullestTime(candidates: string[]): string | null {
  const [first, ...others] = candidates.flatMap((text) => wellFormedDate(text) ?? []);
  const fullness = (time: string): number =>
    known(time).length + (known(time).includes('T') && zoneOf(time) ? 0.5 : 0);
  const fuller = (best: string, time: string): string =>
    spellsOut(time, best) && fullness(time) > fullness(best) ? time : best;
  return first === undefined ? null : others.reduce(fuller, first);
}
