import type { AssetText, PHOTO_FORMATS } from '../protocol/asset';
import type { SourceType } from '../protocol/source-type';

export type PhotoFormat = (typeof PHOTO_FORMATS)[number];

/** A file that is whole, of a supported format and within the limits, as far as headers show. */
export interface Photo {
  path: string;
  format: PhotoFormat;
  /** As displayed, after orientation. */
  width: number;
  height: number;
  /** EXIF's: 1 is upright, and 5 to 8 are stored on their side. */
  orientation: number;
  channels: number;
  bytesPerSample: number;
  /** Whether it comes in several passes, and so can only be decoded whole. */
  isInterlaced: boolean;
  /** How much of the file a decoder needs. */
  pictureBytes: number;
  lacksEndMarker: boolean;
  /** Its colours are Adobe RGB, by its EXIF alone. */
  isAdobeRgb: boolean;
  /** It has channels that are neither colour nor transparency, such as Photoshop's selections. */
  hasMasks: boolean;
}

export interface FileText {
  /** What the file says about itself. It always passes the schema. */
  text: AssetText;
  /** Sentences for the photographer about text that was cut, guessed at or could not be read. */
  warnings: string[];
}

export interface PhotoFacts extends FileText {
  photo: Photo;
  /** Also if its metadata could not be read, and so may hide a position. */
  hasGps: boolean;
  /** The SHA-256 of its image data alone, which a new caption does not change. */
  picture: string | undefined;
  /** It has Content Credentials, which are yet to be checked. */
  isSigned: boolean;
}

export interface Attribution {
  /** Drawn as the watermark. */
  credit: string;
  creator: string | null;
  copyright: string | null;
  digitalSourceType: SourceType | null;
}

/** Two JPEGs, and the look of the picture without its watermark. */
export interface Previews {
  preview: Buffer;
  thumbnail: Buffer;
  look: string | undefined;
}
