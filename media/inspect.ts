import { type Photo, probePhoto } from './probe';
import { readText } from './text/read-text';
import type { PhotoFacts } from './types';

export async function examinePhoto(path: string): Promise<{ facts: PhotoFacts; photo: Photo }> {
  const { photo, blocks } = await probePhoto(path);
  const { format, width, height } = photo;
  return { facts: { format, width, height, ...readText(blocks) }, photo };
}
