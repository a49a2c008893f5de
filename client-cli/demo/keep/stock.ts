import type { Listing } from '../../../client';
import { INITIAL_TOPICS } from '../../../protocol/topic';
import { CROPPED_PICTURES, type Picture, PICTURES, savePicture } from '../pictures';

const MAX_OPENING = 60;
const MAX_LATER = 30;
/** The opening trades need this many pictures, so none of the first so many is held back. */
const LEAST_OPENING = 12;

export interface Item {
  /** Gives the path of the file, which may have to be written first. */
  file(photographer: string): Promise<string>;
  listing: Listing;
}

export interface Stock {
  /** Newest first. */
  opening: Item[];
  /** To arrive one at a time. */
  later: Item[];
}

export function sampleStock(folder: string): Stock {
  const item = (picture: Picture): Item => {
    const { topics, title, keywords } = picture;
    return {
      file: (photographer) => savePicture(picture, folder, photographer),
      listing: { topics, title, keywords },
    };
  };
  const items = [...PICTURES, ...CROPPED_PICTURES].map(item);
  return { opening: items.slice(0, -MAX_LATER), later: items.slice(-MAX_LATER) };
}

/** Their text is read from the files. Topics cannot be, so each file gets the next one in the list. */
export function ownStock(files: string[]): Stock {
  const items = files.slice(0, MAX_OPENING + MAX_LATER).map((path, index): Item => {
    const topic = index % INITIAL_TOPICS.length;
    return {
      file: () => Promise.resolve(path),
      listing: { topics: INITIAL_TOPICS.slice(topic, topic + 1) },
    };
  });
  const opening = Math.min(MAX_OPENING, Math.max(LEAST_OPENING, Math.ceil(items.length * 0.75)));
  return { opening: items.slice(0, opening), later: items.slice(opening) };
}
