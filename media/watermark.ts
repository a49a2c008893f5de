import { LRUCache } from 'lru-cache';
import type { OverlayOptions, Sharp } from 'sharp';
import { MIB } from '../protocol/limits';
import { FONT_FILE, undrawable } from './fonts';
import { escapeMarkup } from './markup';
import { sharp } from './sharp';
import { cut, printable } from './text/characters';

// The lettering is drawn once at this size, and scaled down to suit each picture.
const FONT_PIXELS = 64;
const LINE_PIXELS = 1100;
const HALO_PIXELS = 10;
const OPACITY = 0.6;

const FONT_SHARE_OF_EDGE = 1 / 22;
const MIN_FONT_PIXELS = 11;
const MAX_SHARE_OF_PICTURE = 0.85;
/** Below most faces, but too far from the edge to be cropped away. */
const SHARE_ABOVE = 0.68;
const MAX_LABEL_LENGTH = 90;
const FALLBACK_LABEL = 'Preview';

const TRANSPARENT = { r: 0, g: 0, b: 0, alpha: 0 };

/** RGBA. */
interface Lettering {
  data: Buffer;
  width: number;
  height: number;
}

/** Photos come in batches with one credit and few sizes, and libvips draws one text at a time. */
const letterings = new LRUCache<string, Lettering>({
  maxSize: 8 * MIB,
  sizeCalculation: ({ data }) => data.length,
});

/** The credit, over any remark, in translucent white with a dark halo, which shows on any background. */
export async function watermark(
  credit: string,
  remark: string | null,
  picture: { width: number; height: number },
): Promise<OverlayOptions> {
  const label = [await labelOf(credit), remark ?? []].flat().join('\n');
  const lettering = await remembered([label], () => drawLettering(label));

  const edge = Math.max(picture.width, picture.height);
  const scale = Math.min(
    Math.max(edge * FONT_SHARE_OF_EDGE, MIN_FONT_PIXELS) / FONT_PIXELS,
    (picture.width * MAX_SHARE_OF_PICTURE) / lettering.width,
    (picture.height * MAX_SHARE_OF_PICTURE) / lettering.height,
  );
  const width = Math.ceil(lettering.width * scale);
  const height = Math.ceil(lettering.height * scale);
  const scaled = await remembered([label, width, height], () =>
    toRgba(fromRgba(lettering).resize(width, height, { fit: 'fill' })),
  );
  return {
    input: scaled.data,
    raw: { width, height, channels: 4 },
    left: Math.floor((picture.width - width) / 2),
    top: Math.floor((picture.height - height) * SHARE_ABOVE),
  };
}

async function remembered(identity: unknown[], draw: () => Promise<Lettering>): Promise<Lettering> {
  const key = JSON.stringify(identity);
  const lettering = letterings.get(key) ?? (await draw());
  letterings.set(key, lettering);
  return lettering;
}

/** A name with a letter missing would be another name, so that gives the fallback. */
async function labelOf(credit: string): Promise<string> {
  const label = printable(credit).replace(/\s+/g, ' ').trim();
  const short = label.length > MAX_LABEL_LENGTH ? `${cut(label, MAX_LABEL_LENGTH)}…` : label;
  const missing = await undrawable(short);
  const visible = Array.from(short, (one) => (missing.includes(one) ? '' : one)).join('');
  const isWhole = !/\p{L}/u.test(missing.join(''));
  return isWhole && /(?!\p{DI})[\p{L}\p{N}\p{P}\p{S}]/u.test(visible) ? visible : FALLBACK_LABEL;
}

async function drawLettering(label: string): Promise<Lettering> {
  const text = {
    text: `<span foreground="white">${escapeMarkup(label)}</span>`,
    font: `DejaVu Sans Bold ${FONT_PIXELS}`,
    fontfile: FONT_FILE,
    width: LINE_PIXELS,
    align: 'centre',
    wrap: 'word-char',
    rgba: true,
  } as const;
  const margin = { top: HALO_PIXELS, bottom: HALO_PIXELS, left: HALO_PIXELS, right: HALO_PIXELS };
  const letters = await toRgba(sharp({ text }).extend({ ...margin, background: TRANSPARENT }));

  const { data, width, height } = letters;
  // sharp has a fixed order of operations, so each step that depends on the last is its own pass.
  const halo = await toRgba(
    fromRgba(letters)
      .blur(HALO_PIXELS / 3)
      .linear([0, 0, 0, 2.2], [0, 0, 0, 0]),
  );
  const haloed = await toRgba(
    fromRgba(halo).composite([{ input: data, raw: { width, height, channels: 4 } }]),
  );
  return toRgba(fromRgba(haloed).linear([1, 1, 1, OPACITY], [0, 0, 0, 0]));
}

function fromRgba({ data, width, height }: Lettering): Sharp {
  return sharp(data, { raw: { width, height, channels: 4 } });
}

async function toRgba(image: Sharp): Promise<Lettering> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}
