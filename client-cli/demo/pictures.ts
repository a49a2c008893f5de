import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { LIGHTS } from './drawing/light';
import { type Drawing, render } from './drawing/render';
import { type Subject, SUBJECTS } from './drawing/subjects';

const STORY_PICTURES = 3;

export type Picture = Drawing & Omit<Subject, 'takes'> & { title: string };

/** Every subject's first take, then every second one, and so on, so that neighbours differ. */
export const PICTURES: readonly Picture[] = SUBJECTS.flatMap(({ takes, ...subject }, index) =>
  takes.map(([title, light, shape], take) => {
    const seed = take * SUBJECTS.length + index;
    const caption = `${subject.caption} Computer-drawn illustration.`;
    return { ...subject, title, caption, light: LIGHTS[light], shape, seed };
  }),
).sort((a, b) => a.seed - b.seed);

/** The same subject in the same light, composed anew. */
export function retake(picture: Picture): Picture {
  return { ...picture, title: `${picture.title} II`, seed: picture.seed + 1000 };
}

/** Saves a picture, captioned inside the file as a photographer's would be, and gives its path. */
export async function drawPicture(
  picture: Picture,
  folder: string,
  artist: string,
): Promise<string> {
  await mkdir(folder, { recursive: true });
  const path = join(folder, `${picture.title.toLowerCase().replace(/\W+/g, '-')}.jpg`);
  await render(picture)
    .withExif({ IFD0: { ImageDescription: picture.caption, Artist: artist } })
    .jpeg({ quality: 90 })
    .toFile(path);
  return path;
}

/** A few of Pia's nature pictures, for the story. */
export function drawPictures(folder: string): Promise<string[]> {
  const chosen = PICTURES.filter(({ topics }) => topics[0] === 'nature').slice(0, STORY_PICTURES);
  return Promise.all(chosen.map((picture) => drawPicture(picture, folder, 'pia')));
}
