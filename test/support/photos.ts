import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import samples from './samples-notice';

const { hasSamples, SAMPLES } = samples;

export interface Sample {
  file: string;
  sha256: string;
  bytes: number;
  expect: {
    format: string;
    width: number;
    height: number;
    title: string | null;
    caption: string | null;
    keywords: string[];
    creator: string | null;
    copyright: string | null;
    takenAt: string | null;
    hasGps: boolean;
  };
}

/** The path of a sample. Use it inside `describeWithPhotos`. */
export function samplePhoto(name: string): string {
  return join(SAMPLES, name);
}

export function sampleManifest(): Sample[] {
  return JSON.parse(readFileSync(samplePhoto('manifest.json'), 'utf8'));
}

/** Like `describe`. Without the samples, `body` is not called. */
export function describeWithPhotos(name: string, body: () => void): void {
  if (hasSamples) return describe(name, body);
  describe(name, () => test.skip('needs the sample photos', () => undefined));
}

export interface DrawOptions {
  width?: number;
  height?: number;
  format?: 'jpeg' | 'png' | 'tiff' | 'webp' | 'avif' | 'gif';
}

/** A picture with no metadata: the same bytes for the same seed, and others for any other. */
export function drawPhoto(
  seed: number | string,
  { width = 640, height = 480, format = 'jpeg' }: DrawOptions = {},
): Promise<Buffer> {
  const colours = createHash('sha512').update(String(seed)).digest().subarray(0, 48);
  return sharp(colours, { raw: { width: 4, height: 4, channels: 3 } })
    .resize(width, height, { fit: 'fill' })
    .toFormat(format, format === 'avif' ? { effort: 0 } : {})
    .toBuffer();
}

/** As `drawPhoto`, with enough detail to have a look. */
export function drawScene(seed: string): Promise<Buffer> {
  const raw = { width: 32, height: 24, channels: 3 } as const;
  const colours = createHash('shake256', { outputLength: 32 * 24 * 3 })
    .update(seed)
    .digest();
  return sharp(colours, { raw }).resize(640, 480).jpeg().toBuffer();
}

/** A JPEG of about 3 MB, as from a camera. */
export function drawLargePhoto(seed: string): Promise<Buffer> {
  const raw = { width: 1800, height: 1300, channels: 3 } as const;
  const noise = createHash('shake128', { outputLength: 1800 * 1300 * 3 })
    .update(seed)
    .digest();
  return sharp(noise, { raw }).jpeg({ quality: 97 }).toBuffer();
}
