import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import {
  type Field,
  TAG as PICTURE_TAG,
  TYPE,
  writeTiff,
} from '../../media/containers/tiff-fields';

type Bytes = Buffer | string;

export const TAG = {
  ...PICTURE_TAG,
  description: 270,
  make: 271,
  model: 272,
  artist: 315,
  xmp: 700,
  copyright: 33432,
  iim: 33723,
  exifDirectory: 34665,
  dateTimeOriginal: 36867,
  offsetTimeOriginal: 36881,
  colourSpace: 40961,
  interopDirectory: 40965,
};

/** Strings stand for their Latin-1 bytes. */
export const bytes = (...parts: Bytes[]) =>
  Buffer.concat(
    parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)),
  );

export function bigEndian(value: number, width: number): Buffer {
  const result = Buffer.alloc(width);
  result.writeUIntBE(value, 0, width);
  return result;
}

/** Gives a function that saves content in a folder which lasts as long as the test file. */
export function useScratchFiles(): (content: Bytes) => Promise<string> {
  let dir: string;
  let count = 0;
  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), 'hyperpubsub-media-'));
  });
  afterAll(() => rm(dir, { recursive: true }));
  return async (content) => {
    const path = join(dir, String(count++));
    await writeFile(path, content);
    return path;
  };
}

export function jpegSegment(marker: number, ...parts: Bytes[]): Buffer {
  const body = bytes(...parts);
  return bytes(Buffer.of(0xff, marker), bigEndian(body.length + 2, 2), body);
}

export const withSegments = (jpeg: Buffer, ...segments: Bytes[]) =>
  bytes(jpeg.subarray(0, 2), ...segments, jpeg.subarray(2));

export const xmpPacket = (properties: string, attributes = '') =>
  Buffer.from(`<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
      xmlns:xmpRights="http://ns.adobe.com/xap/1.0/rights/"
      xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
      xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
      xmlns:exif="http://ns.adobe.com/exif/1.0/" ${attributes}>${properties}</rdf:Description>
    </rdf:RDF></x:xmpmeta>   <?xpacket end="w"?>`);

export const xmpList = (name: string, kind: 'Alt' | 'Bag' | 'Seq', ...items: string[]) =>
  `<${name}><rdf:${kind}>${items.map((item) => `<rdf:li>${item}</rdf:li>`).join('')}` +
  `</rdf:${kind}></${name}>`;

export const xmpSegment = (properties: string, attributes = '') =>
  jpegSegment(0xe1, 'http://ns.adobe.com/xap/1.0/\0', xmpPacket(properties, attributes));

export const IIM = {
  charset: 0x015a,
  objectName: 0x0205,
  keyword: 0x0219,
  instructions: 0x0228,
  date: 0x0237,
  time: 0x023c,
  byline: 0x0250,
  city: 0x025a,
  job: 0x0267,
  headline: 0x0269,
  credit: 0x026e,
  copyright: 0x0274,
  caption: 0x0278,
  writer: 0x027a,
};

export type Dataset = [id: number, value: Bytes];

export const iimBlock = (...datasets: Dataset[]) =>
  bytes(
    ...datasets.flatMap(([id, value]) => [
      '\x1c',
      bigEndian(id, 2),
      bigEndian(value.length, 2),
      value,
    ]),
  );

export const photoshopResource = (id: number, data: Buffer) =>
  bytes(
    '8BIM',
    bigEndian(id, 2),
    '\0\0',
    bigEndian(data.length, 4),
    data,
    '\0'.repeat(data.length % 2),
  );

export const iimSegment = (...datasets: Dataset[]) =>
  jpegSegment(0xed, 'Photoshop 3.0\0', photoshopResource(0x0404, iimBlock(...datasets)));

export const asciiField = (tag: number, text: Bytes): Field => ({
  tag,
  type: TYPE.ascii,
  value: bytes(text, '\0'),
});

/** `parts` are numerators and denominators in turn. */
export const rationalField = (tag: number, ...parts: number[]): Field => ({
  tag,
  type: TYPE.rational,
  value: bytes(...parts.map((part) => bigEndian(part, 4).reverse())),
});

export const exifSegment = (...fields: Field[]) => jpegSegment(0xe1, 'Exif\0\0', writeTiff(fields));

export function pngChunk(type: string, ...parts: Bytes[]): Buffer {
  const body = bytes(type, ...parts);
  return bytes(bigEndian(body.length - 4, 4), body, bigEndian(crc32(body), 4));
}

/** Puts the chunks after the pixels, just before the end. */
export const withChunks = (png: Buffer, ...chunks: Buffer[]) =>
  bytes(png.subarray(0, -12), ...chunks, png.subarray(-12));

/** An XMP sidecar. The texts must need no escaping. */
export function sidecar({ caption = '', instructions = '' }): Buffer {
  return Buffer.from(`<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:Instructions="${instructions}">
        <dc:description><rdf:Alt><rdf:li xml:lang="x-default">${caption}</rdf:li></rdf:Alt></dc:description>
      </rdf:Description>
    </rdf:RDF>
  </x:xmpmeta>`);
}

export const gpsField = () => ({
  tag: TAG.gpsDirectory,
  fields: [rationalField(TAG.gpsLatitude, 59, 1, 54, 1, 5004, 100)],
});

/** The outer box of Content Credentials, with no manifest in it. */
export function signatureSegment(): Buffer {
  const box = (type: string, body: Buffer) => bytes(bigEndian(body.length + 8, 4), type, body);
  const kind = bytes('c2pa', Buffer.from('00110010800000aa00389b71', 'hex'));
  return jpegSegment(
    0xeb,
    'JP\0\x01\0\0\0\x01',
    box('jumb', box('jumd', bytes(kind, '\x03c2pa\0'))),
  );
}
