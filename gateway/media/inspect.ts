import { probePhoto } from './probe';
import { readText } from './text/read-text';
import type { PhotoFacts } from './types';

export async function inspectPhoto(path: string): Promise<PhotoFacts> {
  const { photo, blocks } = await probePhoto(path);
  const { format, width, height } = photo;
  return { format, width, height, ...readText(blocks) };
}
