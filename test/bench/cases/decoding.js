// The memory that pictures which are hard to decode take, in a gateway and in all its decoders.
const assert = require('node:assert/strict');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const sharp = require('sharp');
const { actingAs, register } = require('../harness/api');
const { runCommand, withServe } = require('../harness/command');
const { figure, repeat } = require('../harness/figures');
const { withFolder } = require('../harness/market');
const { usageOf, whyNoUsage } = require('../harness/usage');

const SAMPLE_MS = 20;

/** How many of each are sent at once, their share of `--megapixels`, and how they are saved. */
const PICTURES = {
  'A JPEG': [1, 1, (image) => image.jpeg()],
  'A progressive JPEG': [1, 1, (image) => image.jpeg({ progressive: true })],
  'Two interlaced PNGs': [2, 1 / 2, (image) => image.png({ progressive: true })],
  'Eight AVIFs': [8, 1 / 4, (image) => image.avif({ effort: 0 })],
};

function descendantsOf(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

async function publishAll(folder, paths) {
  const dataDir = join(folder, 'gateway');
  // Hashing a password has a peak of its own, so it gets a gateway of its own.
  const token = await withServe(dataDir, ({ url }) => register(url, 'pia', 'photographer'));
  return withServe(dataDir, async ({ url, pid, usage }) => {
    const { residentMib } = usage();
    let decodersMib = 0;
    const sampler = setInterval(() => {
      try {
        const sizes = descendantsOf(pid).map((each) => usageOf(each).residentMib);
        decodersMib = Math.max(
          decodersMib,
          sizes.reduce((sum, mib) => sum + mib, 0),
        );
      } catch {
        // One of them has just ended.
      }
    }, SAMPLE_MS);
    const args = ['publish', ...paths, '--topic', 'sport', '--editorial', '5', '--parallel', '8'];
    const { output } = await runCommand([...args, '--json'], actingAs(token, url, folder)).finally(
      () => clearInterval(sampler),
    );
    assert.equal(output.trim().split('\n').length, paths.length, 'Not all were published');
    return { addedMib: usage().peakMib - residentMib, decodersMib };
  });
}

function measureKind({ runs, megapixels }, name, [count, share, encode]) {
  return withFolder(async (source) => {
    const edge = Math.round(Math.sqrt(megapixels * share * 1e6));
    const create = { width: edge, height: edge, channels: 3, background: 'teal' };
    const picture = await encode(sharp({ create, limitInputPixels: false })).toBuffer();
    const paths = Array.from({ length: count }, (_, index) => join(source, `picture${index}`));
    // A byte after its end makes each another file.
    paths.forEach((path, index) => writeFileSync(path, Buffer.concat([picture, Buffer.of(index)])));
    const measured = await repeat(runs, () => withFolder((folder) => publishAll(folder, paths)));
    const all = (key) => measured.map((run) => run[key]);
    const what = `${name} of ${megapixels * share} megapixels: added to a gateway`;
    return [
      figure(what, 'MiB', all('addedMib'), { most: 150 }),
      figure('  its decoders together', 'MiB', all('decodersMib'), { most: 2048 }),
    ];
  });
}

module.exports = {
  summary: 'The memory that decoding large pictures takes',
  ledgers: ['embedded'],
  sizes: [{ flag: '--megapixels', help: 'decoding: of the JPEG', least: 1, usual: 200 }],
  whyUnavailable: whyNoUsage,
  async measure(options) {
    const figures = [];
    for (const [name, kind] of Object.entries(PICTURES)) {
      figures.push(...(await measureKind(options, name, kind)));
    }
    return figures;
  },
};
