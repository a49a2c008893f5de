export type PhotoFormat = 'jpeg' | 'png' | 'tiff' | 'webp' | 'avif' | 'heic';

/** What a photo says about itself, ready to be published. */
export interface PhotoText {
  title: string | null;
  caption: string | null;
  keywords: string[];
  creator: string | null;
  credit: string | null;
  copyright: string | null;
  instructions: string | null;
  usageTerms: string | null;
  /** ISO 8601, with a time and an offset only if the file has them. */
  takenAt: string | null;
}

export interface PhotoFacts {
  format: PhotoFormat;
  /** As displayed, after orientation. */
  width: number;
  height: number;
  hasGps: boolean;
  text: PhotoText;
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
