import { load } from 'exifreader';
import { KIB } from '../../protocol/limits';
import { decodeMetadata } from '../../support/text';
import { TAG, TYPE, writeTiff } from '../containers/tiff-fields';
import type { Reading } from './reading';

/** Far more than all the text that can be published. Parsing holds up the event loop. */
const MAX_PARSED_BYTES = 256 * KIB;
const UTF8_MARKER = Buffer.from('\x1b%G');

type Datasets = Record<string, { value: number[] } | { value: number[] }[] | undefined>;

export function readIim(block: Buffer): Reading {
  const datasets = parse(block);
  const values = (name: string): Buffer[] =>
    [datasets[name] ?? []].flat().map(({ value }) => Buffer.from(value));
  const markedUtf8 = values('Coded Character Set').some((value) => value.equals(UTF8_MARKER));
  const text = (name: string): string[] => values(name).map((value) => decode(value, markedUtf8));

  return {
    headline: text('Headline'),
    title: text('Object Name'),
    caption: text('Caption/Abstract'),
    keywords: text('Keywords'),
    creator: text('By-line'),
    credit: text('Credit'),
    copyright: text('Copyright Notice'),
    instructions: text('Special Instructions'),
    dates: dates(text('Date Created')[0], text('Time Created')[0]),
    hasGps: false,
  };
}

/** exifreader takes only whole files, and a TIFF is the simplest that can carry the block. */
function parse(block: Buffer): Datasets {
  const value = block.subarray(0, MAX_PARSED_BYTES);
  const carrier = writeTiff([{ tag: TAG.iim, type: TYPE.undefined, value }]);
  return (load(carrier, { expanded: true }).iptc ?? {}) as Datasets;
}

function decode(value: Buffer, markedUtf8: boolean): string {
  // Editors cut a field at its limit in bytes, even in the middle of a character.
  return decodeMetadata(value, { isCut: markedUtf8 }).replace(/\ufffd+$/, '');
}

/** A bad time costs only the time. An unknown month or day is written as 00. */
function dates(date: string | undefined, time: string | undefined): string[] {
  if (date === undefined) return [];
  const day = date.replace(/^(\d{4})(\d\d)(\d\d)/, '$1-$2-$3').replace(/(-00)+$/, '');
  if (time === undefined) return [day];
  return [`${day}T${time.replace(/^(\d\d)(\d\d)(\d\d)/, '$1:$2:$3')}`, day];
}
