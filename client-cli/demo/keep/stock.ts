import type { Listing } from '../../../client';
import { INITIAL_TOPICS } from '../../../protocol/topic';
import { drawPicture, type Picture, PICTURES, retake } from '../pictures';

const MAX_OPENING = 60;
const MAX_LATER = 30;
/** Fewer of the user's own are all needed for the opening trades. */
const LEAST_OPENING = 12;

export interface Item {
  /** Gives the path of the file, which may have to be drawn first. */
  file(photographer: string): Promise<string>;
  listing: Listing;
}

export interface Stock {
  /** Newest first. */
  opening: Item[];
  /** To arrive one at a time. */
  later: Item[];
}

export function drawnStock(folder: string): Stock {
  const item = (picture: Picture): Item => {
    const { topics, title, keywords } = picture;
    return {
      file: (photographer) => drawPicture(picture, folder, photographer),
      listing: { topics, title, keywords },
    };
  };
  return { opening: PICTURES.map(item), later: PICTURES.slice(-MAX_LATER).map(retake).map(item) };
}

/** Their text is read from the files. Topics cannot be, so they are dealt out in turn. */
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
