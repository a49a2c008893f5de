import { isUtf8 } from 'node:buffer';
import { decode } from 'iconv-lite';
import type { Encoding } from '../../protocol/encodings';
import { type Tag, textOf, valuesOf } from '../exiftool';
import { isBoilerplate } from './boilerplate';
import { printable } from './characters';
import { fullestTime } from './dates';
import { type Field, FIELDS } from './fields';

export const USUAL_ENCODING: Encoding = 'windows-1252';

/** What a file's three blocks of metadata each say: XMP, IPTC-IIM and EXIF. */
export class Blocks {
  /** The texts that were not UTF-8, as they were read. */
  readonly guessed = new Set<string>();

  constructor(
    readonly tags: readonly Tag[],
    private readonly encoding: Encoding = USUAL_ENCODING,
  ) {}

  /** A program that knows XMP stores a digest of the IIM. If that is wrong, another came later. */
  get isIimNewer(): boolean {
    const stored = textOf(this.tags, 'Photoshop:IPTCDigest');
    const actual = textOf(this.tags, 'File:CurrentIPTCDigest');
    return /[1-9a-f]/.test(stored) && actual !== '' && stored !== actual;
  }

  xmp(field: Field): string[] {
    const found = FIELDS[field].xmp.map((tag) => this.texts(field, tag));
    return found.find((texts) => texts.length > 0) ?? [];
  }

  iim(field: Field): string[] {
    const [tag] = FIELDS[field].iim ?? [];
    return tag === undefined ? [] : this.texts(field, `IPTC:${tag}`);
  }

  exif(field: Field): string[] {
    const { exif } = FIELDS[field];
    const texts = exif === undefined ? [] : this.texts(field, `EXIF:${exif}`);
    // The photographer's and the editor's come on two lines.
    return field === 'copyright' ? texts.flatMap((text) => text.split('\n')) : texts;
  }

  /** Whether the IIM says just this, but for what its short fields and old encodings lose. */
  iimAgrees(field: Field, texts: readonly string[]): boolean {
    const [, maxBytes = Infinity] = FIELDS[field].iim ?? [];
    const own = this.iim(field);
    const agrees = (short: string, text = ''): boolean => {
      // A cut falls between characters, and spaces before it are dropped.
      const isCut = Buffer.byteLength(short) > maxBytes - 4 && Buffer.byteLength(text) > maxBytes;
      const [lossy, whole] = [short, text].map((one) => Array.from(withPlainBreaks(one)));
      if (!lossy || !whole || (lossy.length !== whole.length && !isCut)) return false;
      return lossy.every(
        (one, at) => one === whole[at] || (one === '?' && (whole[at] ?? '') > '~'),
      );
    };
    // Some programs give the IIM only the first of several creators.
    if (field === 'creator' && texts.join(', ').startsWith(`${own.join(', ')}, `)) return true;
    if (field !== 'keywords') return agrees(own.join(', '), texts.join(', '));
    return (
      own.length === texts.length && own.every((one) => texts.some((text) => agrees(one, text)))
    );
  }

  /** XMP, unless the IIM was changed after it. Then IIM, and then EXIF. */
  best(field: Field): string[] {
    const [xmp, iim] = [this.xmp(field), this.iim(field)];
    const isOutdated = this.isIimNewer && iim.length > 0 && !this.iimAgrees(field, xmp);
    return [isOutdated ? [] : xmp, iim].find((texts) => texts.length > 0) ?? this.exif(field);
  }

  takenAt(): string | null {
    const text = (tag: string): string => printable(textOf(this.tags, tag)).trim();
    const date = (tag: string): string => text(tag).replace(/^(\d{4}):(\d\d)$/, '$1-$2');
    // An unknown month or day is written as 00.
    const day = text('IPTC:DateCreated')
      .replaceAll(':', '-')
      .replace(/(-00)+$/, '');
    const exif = text('EXIF:DateTimeOriginal');
    const xmp = ['XMP-photoshop:DateCreated', 'XMP-exif:DateTimeOriginal'].map(date);
    const iim = [`${day}T${text('IPTC:TimeCreated')}`, day];
    const edited = this.isIimNewer ? [...iim, ...xmp] : [...xmp, ...iim];
    return fullestTime([...edited, exif + text('EXIF:OffsetTimeOriginal'), exif]);
  }

  private texts(field: Field, tag: string): string[] {
    const exif = (name: string): string => printable(textOf(this.tags, `EXIF:${name}`));
    const camera = {
      make: exif('Make'),
      model: exif('Model'),
      description: exif('ImageDescription'),
    };
    const isProse = field === 'caption' || field === 'title' || field === 'headline';
    return valuesOf(this.tags, tag)
      .map((bytes) => this.decode(tag.startsWith('XMP') ? withoutSurrogates(bytes) : bytes))
      .filter((text) => text !== '' && !(isProse && isBoilerplate(text, camera)));
  }

  private decode(bytes: Buffer): string {
    // Editors cut a field at its limit in bytes, even in the middle of a character.
    const uncut = bytes.toString().replace(/\ufffd$/, '');
    const isCutUtf8 =
      !uncut.includes('\ufffd') &&
      (/[^\0-~]/.test(uncut) || textOf(this.tags, 'IPTC:CodedCharacterSet') === 'UTF8');
    if (isUtf8(bytes) || isCutUtf8) return printable(uncut).trim();
    const text = printable(decode(bytes, this.encoding)).trim();
    this.guessed.add(text);
    return text;
  }
}

export function withPlainBreaks(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** XML can name half a character, and ExifTool then gives bytes that UTF-8 forbids. */
function withoutSurrogates(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\xed[\xa0-\xbf][\x80-\xbf]/g, ''), 'latin1');
}
