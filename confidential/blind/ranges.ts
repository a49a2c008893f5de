/** Numbers and dates as binary prefixes. A range is the few prefixes that cover it exactly. */
import type { RangeField } from '../../protocol/filter';
import { RefusalError } from '../../protocol/refusals';

interface Scale {
  bits: number;
  unit: number;
  /** What counts as 0. */
  origin: number;
}

/** Every price, size and side is below 2^30. */
const NUMBER: Scale = { bits: 30, unit: 1, origin: 0 };
/** Seconds, for the years 0 to 9999 in any zone. */
const DATE: Scale = { bits: 39, unit: 1000, origin: Date.parse('-000001-12-01T00:00:00Z') };

export const SCALES: Record<RangeField, Scale> = {
  editorial: NUMBER,
  commercial: NUMBER,
  exclusive: NUMBER,
  price: NUMBER,
  width: NUMBER,
  height: NUMBER,
  bytes: NUMBER,
  published: DATE,
  embargo: DATE,
  taken: DATE,
  takenUtc: DATE,
};

function prefixTag(field: RangeField, steps: number, droppedBits: number): string {
  return `${field}>>${droppedBits}=${Math.floor(steps / 2 ** droppedBits)}`;
}

/** The empty prefix is among them, and says that the field has a value. */
export function prefixTags(field: RangeField, value: number): string[] {
  const { bits, unit, origin } = SCALES[field];
  const steps = Math.floor((value - origin) / unit);
  return Array.from({ length: bits + 1 }, (_, dropped) => prefixTag(field, steps, dropped));
}

/** Both ends are included. */
export function coveringTags(field: RangeField, min: number, max: number): string[] {
  const { bits, unit, origin } = SCALES[field];
  const stepsTo = (value: number): number =>
    Math.min(Math.max(value - origin, 0) / unit, 2 ** bits);
  const [start, end] = [stepsTo(min), stepsTo(max + 1)];
  if (!Number.isInteger(start) || !Number.isInteger(end)) {
    throw new RefusalError('invalid_filter', 'A blind filter takes times in whole seconds.');
  }
  const tags: string[] = [];
  for (let at = start; at < end;) {
    let dropped = 0;
    while (at % 2 ** (dropped + 1) === 0 && at + 2 ** (dropped + 1) <= end) dropped += 1;
    tags.push(prefixTag(field, at, dropped));
    at += 2 ** dropped;
  }
  return tags;
}
