import { LOOK_EDGE, lookFrom } from '../protocol/look';
import type { RawPixels } from './containers/tiff-fields';
import { sharp } from './sharp';

const EDGE = 64;

/** In grey levels. If most frequencies are weaker, their signs are noise and would match anything. */
const LEAST_DETAIL = 1.5;

/** The orthonormal DCT, without the frequency 0 that holds only brightness. */
const WAVES = Array.from({ length: LOOK_EDGE }, (_, wave) =>
  Array.from(
    { length: EDGE },
    (__, at) => Math.sqrt(2 / EDGE) * Math.cos((Math.PI * (at + 0.5) * (wave + 1)) / EDGE),
  ),
);

function along(wave: number[], valueAt: (at: number) => number | undefined): number {
  return wave.reduce((sum, weight, at) => sum + weight * (valueAt(at) ?? 0), 0);
}

/** `undefined` for a flat picture. */
export async function lookOf({ data, width, height }: RawPixels): Promise<string | undefined> {
  const grey = await sharp(data, { raw: { width, height, channels: 3 } })
    .resize(EDGE, EDGE, { fit: 'fill' })
    .greyscale()
    .raw()
    .toBuffer();
  const rows = Array.from({ length: EDGE }, (_, y) =>
    WAVES.map((wave) => along(wave, (x) => grey[y * EDGE + x])),
  );
  const strengths = WAVES.map((wave) => WAVES.map((_, u) => along(wave, (y) => rows[y]?.[u])));
  const strong = strengths.flat().filter((strength) => Math.abs(strength) >= LEAST_DETAIL);
  if (strong.length < LOOK_EDGE ** 2 / 2) return undefined;
  return lookFrom((row, column) => (strengths[row]?.[column] ?? 0) > 0);
}
