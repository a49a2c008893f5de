import sharp, { type Sharp } from 'sharp';
import { Canvas, times } from './canvas';
import type { Light, Scene } from './light';

export const SHAPES = {
  landscape: [1200, 800],
  wide: [1280, 720],
  portrait: [720, 1080],
  square: [900, 900],
  panorama: [1500, 560],
} as const;

export interface Drawing {
  scene: Scene;
  light: Light;
  shape: keyof typeof SHAPES;
  seed: number;
}

const GRAIN_EDGE = 256;
const GRAIN_ALPHA = 7;

/** Grain hides the bands that long gradients have in eight bits. */
const GRAIN = ((): Buffer => {
  const canvas = new Canvas(1, 0);
  return Buffer.from(times(GRAIN_EDGE ** 2, () => [canvas.random(0, 256), GRAIN_ALPHA]).flat());
})();

export function render({ scene, light, shape, seed }: Drawing): Sharp {
  const [width, height] = SHAPES[shape];
  const c = new Canvas(width / height, seed);
  scene(c, light);
  const vignette = c.radial([0.55, light.shade, 0], [1, light.shade, 0.4]);
  c.oval([c.width / 2, c.height / 2], c.width * 0.78, c.height * 0.78, vignette);
  const raw = { width: GRAIN_EDGE, height: GRAIN_EDGE, channels: 2 } as const;
  return sharp(Buffer.from(c.toSvg(width, height))).composite([{ input: GRAIN, raw, tile: true }]);
}
