// Photos whose thumbnails really load, without the uploads that would take all the time.
const { createHash, randomUUID } = require('node:crypto');
const pLimit = require('p-limit');
const { PICTURES } = require('../../../dist/client-cli/demo/pictures');
const { savePreviews } = require('../../../dist/gateway/assets/previews');
const { sharp } = require('../../../dist/media/sharp');

const THUMBNAIL_EDGE = 400;
const SAVED_AT_ONCE = 16;

async function shrink(picture) {
  const thumbnail = await sharp(picture.path)
    .resize(THUMBNAIL_EDGE, THUMBNAIL_EDGE, { fit: 'inside' })
    .jpeg()
    .toBuffer();
  const { width, height } = await sharp(picture.path).metadata();
  return { thumbnail, width, height, title: picture.title };
}

/**
 * Resolves to the fields to publish them with. The demo's pictures repeat, but each photo has an
 * address of its own, so a browser fetches and decodes every one.
 */
async function storeThumbnails(store, photographer, count) {
  const shrunk = await Promise.all(PICTURES.slice(0, count).map(shrink));
  const limit = pLimit(SAVED_AT_ONCE);
  const save = async (index) => {
    const { thumbnail, ...shown } = shrunk[index % shrunk.length];
    const sha256 = createHash('sha256').update(randomUUID()).digest('hex');
    const marks = { sha256, credit: null, creator: null, copyright: null };
    await savePreviews(store, { ...marks, photographer }, { preview: thumbnail, thumbnail });
    return { ...shown, ...marks };
  };
  return Promise.all(Array.from({ length: count }, (_, index) => limit(save, index)));
}

module.exports = { storeThumbnails };
