import type { OverlayOptions } from 'sharp';
import { embargoLabel } from '../protocol/caption';
import { sharp } from './sharp';
import { FONT_FILE } from './fonts';

const RED = '#c00000';
const FONT_PIXELS = 48;
const SHARE_OF_WIDTH = 0.92;
const MAX_SHARE_OF_HEIGHT = 0.2;
const PADDING = 1.6;

/** White on red across the top, scaled so that it fits a picture of any shape. */
export async function embargoBand(
  until: string,
  picture: { width: number; height: number },
): Promise<OverlayOptions[]> {
  const text = {
    text: `<span foreground="white">${embargoLabel(until)}</span>`,
    font: `DejaVu Sans Bold ${FONT_PIXELS}`,
    fontfile: FONT_FILE,
    rgba: true,
  };
  const drawn = await sharp({ text }).png().toBuffer({ resolveWithObject: true });
  const scale = Math.min(
    (picture.width * SHARE_OF_WIDTH) / drawn.info.width,
    (picture.height * MAX_SHARE_OF_HEIGHT) / drawn.info.height,
  );
  const width = Math.ceil(drawn.info.width * scale);
  const height = Math.ceil(drawn.info.height * scale);
  const bandHeight = Math.min(picture.height, Math.ceil(height * PADDING));
  const create = {
    width: picture.width,
    height: bandHeight,
    channels: 3,
    background: RED,
  } as const;
  return [
    { input: { create }, left: 0, top: 0 },
    {
      input: await sharp(drawn.data).resize(width, height, { fit: 'fill' }).toBuffer(),
      left: Math.floor((picture.width - width) / 2),
      top: Math.floor((bandHeight - height) / 2),
    },
  ];
}
