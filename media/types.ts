import type { AssetText, PHOTO_FORMATS } from '../protocol/asset';

export type PhotoFormat = (typeof PHOTO_FORMATS)[number];

export interface PhotoFacts {
  format: PhotoFormat;
  /** As displayed, after orientation. */
  width: number;
  height: number;
  hasGps: boolean;
  /** What the photo says about itself. It always passes the schema. */
  text: AssetText;
  /** Sentences for the photographer about text that was cut or could not be read. */
  warnings: string[];
}

export interface Attribution {
  /** Drawn as the watermark. */
  credit: string;
  creator: string | null;
  copyright: string | null;
}

/** Two JPEGs. */
export interface Previews {
  preview: Buffer;
  thumbnail: Buffer;
}
