import { constants, copyFile } from 'node:fs/promises';
import { KIB } from '../protocol/limits';
import type { GpsChoice } from '../protocol/http/inputs';
import { RefusalError } from '../protocol/refusals';
import { FileWindow, WIDE_WINDOW_BYTES } from './containers/file-window';
import { isCameraFile } from './containers/sniff';
import { TAG } from './containers/tiff-fields';
import { TiffReader } from './containers/tiff-reader';
import { CREDENTIAL_TAGS, isSigned } from './credentials';
import { readTags, type Tag, writeTags } from './exiftool';
import { hashPicture, pictureOf, pictureTags } from './picture-hash';

export const POSITION_TAGS = ['-*itude', '-GPSCoordinates*', '-GPSString', '-LocationInformation'];
const POSITION_NAME = /(lat|longt?)itude$|^GPS(Coordinates|String)|^LocationInformation$/i;

/** A camera with no fix still writes the fields, filled with zeros. */
function positionsIn(tags: readonly Tag[]): Tag[] {
  return tags.filter(({ name, values }) => POSITION_NAME.test(name) && /[1-9]/.test(values.join()));
}

type Bytes = Pick<FileWindow, 'size' | 'read' | 'peek'>;
type Finder = (file: Bytes, at: number) => Promise<boolean>;

function followedBy(pattern: RegExp): Finder {
  return async (file, at) => pattern.test((await file.read(at, 80)).toString('latin1'));
}

async function exifHasPosition(file: Bytes, at: number): Promise<boolean> {
  const start = at + 'Exif\0\0'.length;
  const header = await file.read(start, 16);
  if (!/^(II\*\0|MM\0\*).{12}/s.test(header.toString('latin1'))) return false;
  const read = (offset: number, length: number): Promise<Buffer> =>
    file.read(start + offset, length);
  const tiff = new TiffReader({ size: file.size - start, read }, header);
  const first = await tiff.directory(tiff.firstOffset);
  const gps = first && (await tiff.directory(await tiff.number(first, TAG.gpsDirectory)));
  for (const tag of [TAG.gpsLatitude, TAG.gpsLongitude]) {
    const entry = gps?.entries.get(tag);
    // Three fractions, each a numerator and a denominator of four bytes.
    const fractions = entry?.bytes === 24 ? await read(entry.offset, entry.bytes) : Buffer.alloc(0);
    if (fractions.some((byte, index) => index % 8 < 4 && byte !== 0)) return true;
  }
  return false;
}

/** XMP keeps its thumbnails in base64, with line breaks as entities. */
async function base64HasPosition(file: Bytes, at: number): Promise<boolean> {
  const text = (await file.read(at, 128 * KIB)).toString('latin1').replace(/&#\w+;|\s/g, '');
  const jpeg = Buffer.from(/^[\w+/]*/.exec(text)?.[0] ?? '', 'base64');
  const read = (offset: number, length: number): Promise<Buffer> =>
    Promise.resolve(jpeg.subarray(offset, offset + length));
  return embedsPosition({ size: jpeg.length, read, peek: read }, EMBEDDED.slice(0, 2));
}

/** How the metadata of an embedded thumbnail, preview or video begins. ExifTool passes these over. */
const EMBEDDED: [mark: string, hasPosition: Finder][] = [
  ['Exif\0\0', exifHasPosition],
  [':GPSLatitude', followedBy(/^:GPSLatitude\s{0,9}(=\s{0,9}["']|>)[\s+\-0.,]{0,40}[1-9]/)],
  ['/9j/', base64HasPosition],
  ['\xa9xyz', followedBy(/^.{8}[+-][\d.]*[1-9]/s)],
  ['quicktime.location.ISO6709', () => Promise.resolve(true)],
];
/** Past this many marks a file is taken to hold a position, and nothing is read further. */
const MAX_MARKS = 1000;

async function embedsPosition(file: Bytes, kinds = EMBEDDED): Promise<boolean> {
  const step = WIDE_WINDOW_BYTES - KIB;
  let count = 0;
  for (let offset = 0; offset < file.size; offset += step) {
    // All are found first, since looking at one moves the window.
    const bytes = await file.peek(offset, WIDE_WINDOW_BYTES, WIDE_WINDOW_BYTES);
    const marks: [number, Finder][] = [];
    for (const [mark, hasPosition] of kinds) {
      let at = bytes.indexOf(mark, 0, 'latin1');
      for (; at >= 0 && at < step; at = bytes.indexOf(mark, at + 1, 'latin1')) {
        if (++count > MAX_MARKS) return true;
        marks.push([offset + at, hasPosition]);
      }
    }
    for (const [at, hasPosition] of marks) if (await hasPosition(file, at)) return true;
  }
  return false;
}

export async function holdsPosition(path: string, tags: readonly Tag[]): Promise<boolean> {
  return positionsIn(tags).length > 0 || FileWindow.use(path, embedsPosition);
}

/** Also true of a file from a camera whose metadata cannot be read. */
export async function mayHoldPosition(path: string): Promise<boolean> {
  if (!(await isCameraFile(path))) return false;
  const tags = await readTags(path, POSITION_TAGS);
  return !tags || holdsPosition(path, tags);
}

const deleting = (...tags: string[]): string[] => tags.map((tag) => `-${tag}=`);

/** For EXIF that is too damaged to edit. It has the orientation, so it cannot simply go. */
const EXIF_REBUILT = ['-EXIF:all=', '-tagsFromFile', '@', '-EXIF:all', '-unsafe', '--GPS:all'];

/** Each is tried only if a position is left, so that no more is lost than must be. */
const REMOVALS: ((left: Tag[]) => string[])[] = [
  (left) => [
    ...deleting('GPS:all', 'QuickTime:GPSCoordinates*', 'QuickTime:LocationInformation'),
    ...left.flatMap(({ group, name }) => deleting(`${group}:${name}`)),
    // With ExifTool's version in the file, its next release would give other bytes.
    ...(left.some(({ block }) => block === 'XMP') ? deleting('XMP:GPS*', 'XMPToolkit') : []),
  ],
  (left) =>
    left.flatMap(({ block, group }) =>
      block === 'EXIF' ? EXIF_REBUILT : deleting(`${block === 'XMP' ? group : block}:all`),
    ),
  () => deleting('Trailer:all', 'MPF:all'),
  () => deleting('IFD1:all', 'PreviewImage', 'PhotoshopThumbnail'),
  () => deleting('XMP:Thumbnails', 'XMP:PageInfo', 'XMP-GImage:all', 'XMPToolkit'),
];

/**
 * If a file from a camera holds a GPS position, writes a copy without it to `copy`, and says so.
 * The same file always gives the same copy.
 *
 * @throws RefusalError `gps_choice_required` if that would break its signature, or cannot be done.
 */
export async function removePosition(
  path: string,
  copy: string,
  choice: Exclude<GpsChoice, 'keep'>,
): Promise<boolean> {
  if (!(await isCameraFile(path))) return false;
  let tags = await readTags(path, [...POSITION_TAGS, ...CREDENTIAL_TAGS]);
  if (!tags) throw mustChoose("The file's metadata is too large to search for a GPS position.");
  if (!(await holdsPosition(path, tags))) return false;
  const signature = isSigned(tags) ? deleting('JUMBF:all', 'XMP-dcterms:Provenance') : [];
  if (signature.length > 0 && choice === 'remove') {
    throw new RefusalError(
      'gps_choice_required',
      'The file holds a GPS position, and removing it would break its Content Credentials. Keep ' +
        'the position (gps "keep"), or remove both (gps "remove-signed").',
      { credentials: 'signed' },
    );
  }

  await copyFile(path, copy, constants.COPYFILE_FICLONE);
  const picture = await hashPicture(copy);
  for (const removal of REMOVALS) {
    const args = removal(positionsIn(tags));
    if (args.length === 0) continue;
    await writeTags(copy, [...args, ...signature]);
    tags = await readTags(copy, [...POSITION_TAGS, ...(await pictureTags(copy))]);
    if (!tags || (await pictureOf(copy, tags)) !== picture) break;
    if (!(await holdsPosition(copy, tags))) return true;
  }
  throw mustChoose('The file holds a GPS position that cannot be removed from it.');
}

function mustChoose(cause: string): RefusalError {
  const advice = 'Export it again without a location, or keep the position (gps "keep").';
  return new RefusalError('gps_choice_required', `${cause} ${advice}`);
}
