import { Sha256 } from '../protocol/scalars';
import { FileWindow } from './containers/file-window';
import { hashScans, isJpeg } from './containers/jpeg';
import { hashStrips } from './containers/tiff';
import { readTags, type Tag, textOf } from './exiftool';

/** ExifTool would take as long to hash a JPEG as sharp takes to decode it, so that is done here. */
export async function pictureTags(path: string): Promise<string[]> {
  if (await FileWindow.use(path, isJpeg)) return [];
  return ['-api', 'ImageHashType=SHA256', '-ImageDataHash'];
}

/** ExifTool gives this if it found no image data. */
const HASH_OF_NOTHING = /^e3b0c44298fc1c149afbf4c8996fb924/;

/** The SHA-256 of a file's image data. `tags` must have been read with `pictureTags`. */
export async function pictureOf(
  path: string,
  tags: readonly Tag[] = [],
): Promise<string | undefined> {
  // ExifTool takes the strips of a TIFF with JPEG compression for a preview, and skips BigTIFF.
  const hash =
    textOf(tags, 'File:ImageDataHash') ||
    (await FileWindow.use(path, async (file) =>
      ((await isJpeg(file)) ? hashScans : hashStrips)(file),
    ));
  return HASH_OF_NOTHING.test(hash) ? undefined : Sha256.safeParse(hash).data;
}

/** For what cannot be decoded here, such as camera raw or a video. */
export async function hashPicture(path: string): Promise<string | undefined> {
  const wanted = await pictureTags(path);
  return pictureOf(path, wanted.length > 0 ? await readTags(path, wanted) : []);
}
