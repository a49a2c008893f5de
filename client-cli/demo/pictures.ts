import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';

/** The build copies no pictures into dist/, so they are found from the package's root. */
const FOLDER = join(__dirname, '../../../client-cli/demo/pictures');
const STORY_PICTURES = 3;

const CROPS = [
  { width: 800, height: 800 },
  { width: 640, height: 960 },
  { width: 960, height: 640 },
];

// prettier-ignore
const CATALOGUE: [title: string, topics: string, keywords: string, caption: string][] = [
  ['Ridges at dawn', 'nature', 'mountains haze valley', 'Mountain ranges fade one behind another, with haze lying in the valleys.'],
  ['Balloons at sunrise', 'entertainment', 'balloons flight hills', 'Striped hot-air balloons drift across a calm sky.'],
  ['Under the floodlights', 'sport', 'football stadium floodlights', 'Floodlights shine on a football pitch and its full stands.'],
  ['Dune crests', 'nature', 'desert dunes sand', 'Low light divides a field of dunes along their crests.'],
  ['Northern lights', 'weather nature', 'aurora night stars', 'Green curtains of aurora hang over peaks and pines.'],
  ['Domes and spires', 'religion', 'domes spires rooftops', 'Birds circle the domes, minarets and spires of an imaginary city.'],
  ['Pines in fog', 'nature weather', 'forest fog pines', 'Fog drifts between slopes of pine forest.'],
  ['Skyline at dusk', 'human', 'city skyline harbour', 'The lit towers of an imaginary city are reflected in its harbour.'],
  ['Into the bend', 'sport', 'athletics running aerial', 'Eight runners and their long shadows round a bend, seen from above.'],
  ['Forked lightning', 'weather', 'lightning storm clouds', 'Forked lightning strikes a plain, under heavy cloud.'],
  ['Running before the wind', 'sport', 'sailing yachts sea', 'Yachts with coloured sails cross a glittering sea.'],
  ['Flying south', 'animal', 'birds migration sun', 'A skein of birds passes in front of a low sun.'],
  ['Hands in the air', 'entertainment human', 'concert crowd sandbox', 'A crowd raises its hands in the beams of sandbox lights.'],
  ['Mirror lake', 'nature', 'lake reflection mountains', 'Mountains and a shore of pines are mirrored in still water.'],
  ['The light comes on', 'nature', 'lighthouse coast sea', 'A striped lighthouse throws its beam out to sea.'],
  ['Murmuration', 'animal nature', 'birds starlings murmuration', 'Thousands of starlings twist as one above the water.'],
  ['Parliament at dusk', 'politics', 'parliament flags river', 'Flags fly over an imaginary parliament, floodlit beside a river.'],
  ['Over the top', 'human nature', 'walking summit silhouette', 'Three walkers cross a summit, against the sun.'],
  ['The Milky Way', 'nature', 'stars night galaxy', 'The Milky Way rises from behind a line of pines.'],
  ['Fireworks over the harbour', 'entertainment', 'fireworks night city', 'Fireworks burst above a waterfront.'],
  ['A sky full of balloons', 'entertainment', 'balloons flight hills', 'Striped hot-air balloons drift across a calm sky.'],
  ['Storm over the plain', 'weather', 'lightning storm clouds', 'Forked lightning strikes a plain, under heavy cloud.'],
  ['Dunes by moonlight', 'nature', 'desert dunes sand', 'Low light divides a field of dunes along their crests.'],
  ['Sails at sunset', 'sport', 'sailing yachts sea', 'Yachts with coloured sails cross a glittering sea.'],
];

export interface Picture {
  path: string;
  title: string;
  topics: string[];
  keywords: string[];
  caption: string;
  /** Which of the shapes that the picture does not have it is cut to. */
  crop?: 0 | 1;
}

const fileStem = (title: string): string => title.toLowerCase().replace(/\W+/g, '-');

export const PICTURES: readonly Picture[] = CATALOGUE.map(([title, topics, keywords, caption]) => ({
  path: join(FOLDER, `${fileStem(title)}.webp`),
  title,
  topics: topics.split(' '),
  keywords: keywords.split(' '),
  caption: `${caption} Computer-drawn illustration.`,
}));

/** Two crops of each, so that a few small files fill a market and keep its feed going. */
export const CROPPED_PICTURES: readonly Picture[] = ([0, 1] as const).flatMap((crop) =>
  PICTURES.map((picture) => ({
    ...picture,
    crop,
    title: `${picture.title} ${crop ? 'III' : 'II'}`,
  })),
);

/** Saves a JPEG, captioned inside the file as a photographer's would be, and gives its path. */
export async function savePicture(
  picture: Picture,
  folder: string,
  artist: string,
): Promise<string> {
  await mkdir(folder, { recursive: true });
  const image = sharp(picture.path);
  if (picture.crop !== undefined) {
    const { width, height } = await image.metadata();
    const others = CROPS.filter((crop) => crop.width * height !== crop.height * width);
    image.resize({ ...others[picture.crop], position: sharp.strategy.attention });
  }
  const path = join(folder, `${fileStem(picture.title)}.jpg`);
  await image
    .withExif({ IFD0: { ImageDescription: picture.caption, Artist: artist } })
    .jpeg({ quality: 90 })
    .toFile(path);
  return path;
}

/** A few of Pia's nature pictures. */
export async function saveStoryPictures(folder: string): Promise<void> {
  const chosen = PICTURES.filter(({ topics }) => topics[0] === 'nature').slice(0, STORY_PICTURES);
  await Promise.all(chosen.map((picture) => savePicture(picture, folder, 'pia')));
}
