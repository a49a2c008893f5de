import type { Canvas } from './canvas';

export interface Light {
  zenith: string;
  sky: string;
  horizon: string;
  sun: string;
  /** The darkest thing in the picture. */
  shade: string;
  isDark: boolean;
}

export type Scene = (canvas: Canvas, light: Light) => void;

function light(colours: string, isDark = false): Light {
  const [zenith = '', sky = '', horizon = '', sun = '', shade = ''] = colours.split(' ');
  return { zenith, sky, horizon, sun, shade, isDark };
}

export const LIGHTS = {
  dawn: light('#35528c #d79aa0 #ffd9a8 #fff3d6 #161d3a'),
  mist: light('#7fa6ad #c3d8d2 #f3f1de #fffdf0 #0c2a2c'),
  noon: light('#14579f #5fa8dc #dcedf2 #ffffff #0d2a48'),
  gold: light('#a8552f #f0a048 #ffe3a0 #fffbe6 #2b140e'),
  sunset: light('#3a1c52 #d2495a #ffb057 #fff0c2 #190b22'),
  dusk: light('#0c1c47 #4a4a8f #f79a76 #ffd9a8 #080c1f', true),
  night: light('#030718 #0c2148 #2d5c85 #e6f0ff #02050d', true),
  storm: light('#0d0c1e #322c58 #8f7fae #efe8ff #07060f', true),
} as const;
