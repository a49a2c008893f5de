// Generated JPEGs with the size and the metadata of a press camera's.
const { createHash, randomUUID } = require('node:crypto');
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const PIXELS = { width: 6000, height: 4000 };
const MARKS = { creator: 'Pia Lind', credit: 'Pia Lind/Northlight', copyright: '2026 Northlight' };
const KEYWORDS = ['football', 'cup', 'final', 'goal', 'stadium', 'crowd', 'evening', 'sport'];
/** Stands for the maker's notes and the thumbnail, which take most of a camera's EXIF. */
const OPAQUE_EXIF_BYTES = 40_000;

const EXIF = {
  IFD0: { Make: 'Generated', Model: 'G-24', Artist: MARKS.creator, Copyright: MARKS.copyright },
  IFD2: {
    DateTimeOriginal: '2026:05:30 19:42:07',
    OffsetTimeOriginal: '+02:00',
    ExposureTime: '1/2000',
    FNumber: '28/10',
    ISOSpeedRatings: '3200',
    FocalLength: '400/1',
    LensModel: '400mm F2.8',
    UserComment: 'x'.repeat(OPAQUE_EXIF_BYTES),
  },
};

function uint16(value) {
  return Buffer.of(value >> 8, value & 0xff);
}

function segment(marker, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of(0xff, marker), uint16(content.length + 2), content]);
}

function iptcSegment(caption) {
  const datasets = [
    [105, 'The cup final'],
    [120, caption],
    [80, MARKS.creator],
    [110, MARKS.credit],
    [116, MARKS.copyright],
    [55, '20260530'],
    [60, '194207+0200'],
    ...KEYWORDS.map((keyword) => [25, keyword]),
  ].flatMap(([tag, value]) => [Buffer.of(0x1c, 2, tag), uint16(value.length), Buffer.from(value)]);
  const iim = Buffer.concat(datasets);
  const resource = ['8BIM', uint16(0x0404), Buffer.alloc(4), uint16(iim.length), iim];
  return segment(0xed, 'Photoshop 3.0\0', ...resource, Buffer.alloc(iim.length % 2));
}

function xmpSegment(caption) {
  const items = KEYWORDS.map((keyword) => `<rdf:li>${keyword}</rdf:li>`).join('');
  return segment(
    0xe1,
    'http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/">',
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
    '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">',
    `<dc:description><rdf:Alt><rdf:li xml:lang="x-default">${caption}</rdf:li></rdf:Alt>`,
    `</dc:description><dc:subject><rdf:Bag>${items}</rdf:Bag></dc:subject>`,
    '</rdf:Description></rdf:RDF></x:xmpmeta>',
  );
}

/** Grain makes it as large, and as slow to decode, as a photo at a high ISO. */
async function cameraJpeg() {
  const sharp = require('sharp');
  const noise = { type: 'gaussian', mean: 128, sigma: 30 };
  const create = { width: 2000, height: 1333, channels: 3, background: 'grey', noise };
  const grain = await sharp({ create }).png({ compressionLevel: 0 }).toBuffer();
  return sharp(grain).resize(PIXELS).withExif(EXIF).jpeg({ quality: 90 }).toBuffer();
}

let frames = 0;

/** Copies of `jpeg` with their own captions and fill bytes: new pictures, and the same work. */
function writeShoot(folder, jpeg, count) {
  mkdirSync(folder);
  const afterExif = 4 + jpeg.readUInt16BE(4);
  return Array.from({ length: count }, (_, index) => {
    const path = join(folder, `DSC_${index}.jpg`);
    const caption = `The winning goal of the cup final, seen from behind the net. ${randomUUID()}`;
    const bytes = Buffer.concat([
      jpeg.subarray(0, afterExif),
      xmpSegment(caption),
      iptcSegment(caption),
      jpeg.subarray(afterExif, -2),
      Buffer.alloc(++frames, 0xff),
      jpeg.subarray(-2),
    ]);
    // Flushed now, so that the disk is not still writing it while something is timed.
    writeFileSync(path, bytes, { flush: true });
    return { path, caption, sha256: createHash('sha256').update(bytes).digest('hex') };
  });
}

module.exports = { MARKS, PIXELS, cameraJpeg, writeShoot };
