import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';

const WIDTH = 1600;
const HEIGHT = 1066;

const SCENES = [
  {
    file: 'ridge-at-dawn.jpg',
    caption: 'The sun rises behind the ridge on the first clear morning of spring.',
    sky: ['#2b3a67', '#ffb37a'],
    land: '#1d2238',
  },
  {
    file: 'dunes-at-noon.jpg',
    caption: 'Dunes shimmer at noon as the heatwave enters its second week.',
    sky: ['#3d9be9', '#fdf3d0'],
    land: '#b9772f',
  },
  {
    file: 'hills-at-dusk.jpg',
    caption: 'Dusk settles over wooded hills after a day of storms.',
    sky: ['#3c1a5b', '#f0776c'],
    land: '#12302a',
  },
] as const;

function landscape({ sky, land }: (typeof SCENES)[number], seed: number): string {
  const ridges = [0, 1, 2].map((depth) => {
    const points = Array.from({ length: 81 }, (_, step) => {
      const swell = Math.sin(step / (7 + depth * 3) + seed * 2 + depth * 4) * 70;
      const roughness = Math.sin(step / 2.3 + depth) * 12;
      return `${(step * WIDTH) / 80},${600 + depth * 140 + swell + roughness}`;
    });
    const outline = `0,${HEIGHT} ${points.join(' ')} ${WIDTH},${HEIGHT}`;
    return `<polygon points="${outline}" fill="${land}" opacity="${0.5 + depth * 0.2}"/>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">
    <linearGradient id="sky" x2="0" y2="0.7">
      <stop stop-color="${sky[0]}"/><stop offset="1" stop-color="${sky[1]}"/>
    </linearGradient>
    <rect width="100%" height="100%" fill="url(#sky)"/>
    <circle cx="${400 + seed * 400}" cy="${seed === 1 ? 180 : 430}" r="80" fill="#fff6dc"/>
    ${ridges.join('')}
  </svg>`;
}

/** Draws a few landscapes, captioned inside the file as a photographer's would be. */
export async function drawPictures(folder: string): Promise<string[]> {
  await mkdir(folder);
  return Promise.all(
    SCENES.map(async (scene, seed) => {
      const path = join(folder, scene.file);
      await sharp(Buffer.from(landscape(scene, seed)))
        .withExif({ IFD0: { ImageDescription: scene.caption, Artist: 'Pia Lindqvist' } })
        .jpeg({ quality: 90 })
        .toFile(path);
      return path;
    }),
  );
}
