// The floor for filing: sharp making a gateway's previews, with no hashing, sending or storing.
const { createHash } = require('node:crypto');
const pLimit = require('p-limit');
const sharp = require('sharp');
const { watermark } = require('../../../dist/media/watermark');
const { answerCalls } = require('./answer');

const EDGES = [1200, 400];

let mark;
let metadata;

/** The watermark is drawn once, and the previews' metadata is taken from one of the gateway's. */
async function prepare({ credit, creator, copyright }, previewBase64) {
  const { width, height, xmp } = await sharp(Buffer.from(previewBase64, 'base64')).metadata();
  mark = await watermark(credit, null, { width, height });
  metadata = { xmp: xmp.toString(), exif: { IFD0: { Artist: creator, Copyright: copyright } } };
}

async function previewsOf(path) {
  const { data, info } = await sharp(path)
    .resize(EDGES[0], EDGES[0], { fit: 'inside' })
    .composite([mark])
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const raw = { width: info.width, height: info.height, channels: 3 };
  const encode = (edge) =>
    sharp(data, { raw })
      .resize(edge, edge, { fit: 'inside' })
      .withIccProfile('srgb')
      .withExif(metadata.exif)
      .withXmp(metadata.xmp)
      .jpeg({ quality: 80 })
      .toBuffer();
  return Promise.all(EDGES.map(encode));
}

async function render(paths, { atOnce, threadsEach }) {
  sharp.cache(false);
  sharp.concurrency(threadsEach);
  const inTurn = pLimit(atOnce);
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const previews = await Promise.all(paths.map((path) => inTurn(previewsOf, path)));
  const [ms, { user, system }] = [performance.now() - startedAt, process.cpuUsage(cpuBefore)];
  const hashOf = (jpeg) => createHash('sha256').update(jpeg).digest('hex');
  return { ms, cpuMs: (user + system) / 1000, hashes: previews.map((pair) => pair.map(hashOf)) };
}

answerCalls({ prepare, render });
