const WIDTH_PX = 288;

/**
 * A small copy of a picture, or `undefined` if this browser cannot decode it. An `img` of the file
 * itself would keep about 100 MB for each 24-megapixel photo on show.
 */
export async function makeThumbnail(file: File): Promise<Blob | undefined> {
  let bitmap: ImageBitmap | undefined;
  try {
    bitmap = await createImageBitmap(file, { resizeWidth: WIDTH_PX, resizeQuality: 'medium' });
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
    return await canvas.convertToBlob({ type: 'image/webp' });
  } catch {
    return undefined;
  } finally {
    bitmap?.close();
  }
}
