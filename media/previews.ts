import type { Sharp } from 'sharp';
import { generatedLabel, sourceTypeUri } from '../protocol/source-type';
import type { RawPixels } from './containers/tiff-fields';
import { decodeScaled } from './decode';
import { embargoBand } from './embargo-band';
import { lookOf } from './look';
import { escapeMarkup } from './markup';
import { sharp } from './sharp';
import { printable } from './text/characters';
import type { Attribution, Photo, Previews } from './types';
import { watermark } from './watermark';

const PREVIEW_EDGE = 1200;
const THUMBNAIL_EDGE = 400;
const JPEG_QUALITY = 80;

/** Works from bare pixels, so that nothing of the original's metadata can reach a preview. */
export async function renderPreviews(photo: Photo, attribution: Attribution): Promise<Previews> {
  const pixels = await decodeScaled(photo, PREVIEW_EDGE);
  const overlay = await watermark(attribution.credit, generatedLabel(attribution), pixels);
  const data = await fromRgb(pixels).composite([overlay]).removeAlpha().raw().toBuffer();
  const marked = { ...pixels, data };
  return {
    preview: await encode(marked, PREVIEW_EDGE, attribution),
    thumbnail: await encode(marked, THUMBNAIL_EDGE, attribution),
    look: await lookOf(pixels),
  };
}

/** A preview or thumbnail again, with a band across its top that gives the embargo's end. */
export async function stampEmbargo(
  jpeg: Buffer,
  until: string,
  attribution: Attribution,
): Promise<Buffer> {
  const { width, height } = await sharp(jpeg).metadata();
  const band = await embargoBand(until, { width, height });
  const data = await sharp(jpeg).composite(band).removeAlpha().raw().toBuffer();
  return encode({ data, width, height }, PREVIEW_EDGE, attribution);
}

function encode(pixels: RawPixels, edge: number, attribution: Attribution): Promise<Buffer> {
  return fromRgb(pixels)
    .resize(edge, edge, { fit: 'inside', withoutEnlargement: true })
    .withIccProfile('srgb')
    .withExif({ IFD0: exifOf(attribution) })
    .withXmp(xmpOf(attribution))
    .jpeg({ quality: JPEG_QUALITY })
    .toBuffer();
}

function fromRgb({ data, width, height }: RawPixels): Sharp {
  return sharp(data, { raw: { width, height, channels: 3 } });
}

/** For programs that read no XMP. EXIF text is ASCII, so other characters are approximated. */
function exifOf({ creator, copyright }: Attribution): Record<string, string> {
  return {
    ...(creator && { Artist: exifText(creator) }),
    ...(copyright && { Copyright: exifText(copyright) }),
  };
}

/**
 * libvips drops a final remark in brackets, taking it for its own. An empty one is added to be
 * dropped.
 */
function exifText(text: string): string {
  return printable(text).replace(/\)$/, ') ()');
}

function xmpOf({ credit, creator, copyright, digitalSourceType: source }: Attribution): string {
  const properties = [
    source && `<ext:DigitalSourceType>${sourceTypeUri(source)}</ext:DigitalSourceType>`,
    credit && `<photoshop:Credit>${escapeMarkup(credit)}</photoshop:Credit>`,
    creator &&
      `<dc:creator><rdf:Seq><rdf:li>${escapeMarkup(creator)}</rdf:li></rdf:Seq></dc:creator>`,
    copyright &&
      `<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">${escapeMarkup(copyright)}</rdf:li>` +
        '</rdf:Alt></dc:rights>',
  ];
  return (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">' +
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">' +
    '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"' +
    ' xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"' +
    ' xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/">' +
    properties.join('') +
    '</rdf:Description></rdf:RDF></x:xmpmeta>'
  );
}
