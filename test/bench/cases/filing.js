// A shoot published from the command line, against sharp alone making the same previews.
const assert = require('node:assert/strict');
const { rm } = require('node:fs/promises');
const { availableParallelism } = require('node:os');
const { join } = require('node:path');
const { actingAs, hashOfOriginal, register, send, sha256Of } = require('../harness/api');
const { openBuyer } = require('../harness/buyer');
const { withChild } = require('../harness/child');
const { runCommand, withServe } = require('../harness/command');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { withFolder } = require('../harness/market');
const { MARKS, PIXELS, cameraJpeg, writeShoot } = require('../harness/shoot');
const { tiny } = require('../harness/tiny');
const { whyNoUsage } = require('../harness/usage');

const THROUGHPUT = { least: 0.8 };

const CORES = availableParallelism();
const BASELINE_PACES = [
  { atOnce: CORES, threadsEach: 1 },
  { atOnce: 2 * CORES, threadsEach: 1 },
  { atOnce: CORES, threadsEach: CORES },
];
const WARM_UP_PHOTOS = tiny(6 * CORES, 1);

const IDLE_ORDERS = tiny(15, 1);
const IDLE_PAUSE_MS = 20;
const ORDER_PAUSE_MS = 250;

async function publish({ url, seller, folder }, shoot) {
  const args = ['publish', shoot, '--topic', 'sport', '--editorial', '50', '--json'];
  const { output, ...run } = await runCommand(args, actingAs(seller, url, folder));
  const lines = output.trim().split('\n');
  return { ...run, assets: lines.map((line) => JSON.parse(line)) };
}

function fetchPreview({ url, seller }, id, size) {
  return send(`${url}/v1/assets/${id}/preview?size=${size}`, seller);
}

/** Each photo is published with its text and its bytes, and has the baseline's very previews. */
async function checkFiled(desk, photos, assets, previewHashes) {
  assert.equal(assets.length, photos.length, 'assets published');
  for (const [index, { path, sha256, caption }] of photos.entries()) {
    const asset = assets.find((one) => one.sha256 === sha256);
    const read = [asset?.caption, asset?.credit, asset?.width];
    assert.deepEqual(read, [caption, MARKS.credit, PIXELS.width], `${path} was misread`);
    const previews = [];
    for (const size of ['preview', 'thumbnail']) {
      previews.push(await sha256Of((await fetchPreview(desk, asset.id, size)).body));
    }
    assert.deepEqual(previews, previewHashes[index], `${path} has other previews than sharp's`);
    assert.equal(await hashOfOriginal(desk.url, desk.seller, asset.id), sha256);
  }
}

async function withShoot({ folder, jpeg }, count, work) {
  const shoot = join(folder, 'shoot');
  const photos = writeShoot(shoot, jpeg, count);
  const result = await work({ shoot, photos, paths: photos.map(({ path }) => path) });
  await rm(shoot, { recursive: true });
  return result;
}

/** Has both sides load their libraries, and resolves to the pace at which sharp is fastest. */
function warmUp(desk) {
  return withShoot(desk, WARM_UP_PHOTOS, async ({ shoot, paths }) => {
    const { assets } = await publish(desk, shoot);
    const preview = await (await fetchPreview(desk, assets[0].id, 'preview')).arrayBuffer();
    await desk.sharp('prepare', MARKS, Buffer.from(preview).toString('base64'));
    await desk.sharp('render', paths.slice(0, CORES), BASELINE_PACES[0]);
    const timed = [];
    for (const pace of BASELINE_PACES) {
      timed.push({ pace, ...(await desk.sharp('render', paths, pace)) });
    }
    return timed.sort((a, b) => a.ms - b.ms)[0].pace;
  });
}

function measureRun(desk, pace, count) {
  const { buyer, usage } = desk;
  return withShoot(desk, count, async ({ shoot, photos, paths }) => {
    const alone = await desk.sharp('render', paths, pace);
    // Enough for filing that takes twice as long as sharp.
    await buyer.stockUpTo(IDLE_ORDERS + Math.ceil((2 * alone.ms) / ORDER_PAUSE_MS));
    const idle = await buyer.orderWhile((orders) => orders < IDLE_ORDERS, IDLE_PAUSE_MS);

    const before = usage();
    let isFiling = true;
    const [filed, loaded] = await Promise.all([
      publish(desk, shoot).finally(() => (isFiling = false)),
      buyer.orderWhile(() => isFiling, ORDER_PAUSE_MS),
    ]);
    const gateway = { ...usage(), cpuMs: usage().cpuMs - before.cpuMs };
    const again = await publish(desk, shoot);

    await checkFiled(desk, photos, filed.assets, alone.hashes);
    const ids = ({ assets }) => assets.map(({ id }) => id).sort();
    assert.deepEqual(ids(again), ids(filed), 'The same folder gave other assets');
    return { alone, filed, gateway, again, idle, loaded };
  });
}

function figuresOf(runs, count, megabytes, { atOnce, threadsEach }) {
  const each = (name, unit, read) => figure(name, unit, runs.map(read));
  const rate = (side) => runs.map((run) => (1000 * count) / run[side].ms);
  return [
    figure(`Filing ${count} photos of ${megabytes.toFixed(1)} MB`, 'a second', rate('filed')),
    figure(`  sharp alone, ${atOnce} at once on ${threadsEach} each`, 'a second', rate('alone')),
    ratio('  filing against sharp', rate('filed'), rate('alone'), THROUGHPUT),
    each('Processor time a photo, sharp alone', 'ms', ({ alone }) => alone.cpuMs / count),
    each('  the gateway, with its orders', 'ms', ({ gateway }) => gateway.cpuMs / count),
    each('  the command', 'ms', ({ filed }) => filed.usage.cpuMs / count),
    each('Peak memory, the gateway so far', 'MiB', ({ gateway }) => gateway.peakMib),
    each('  the command', 'MiB', ({ filed }) => filed.usage.peakMib),
    each('An order meanwhile, median', 'ms', ({ loaded }) => median(loaded)),
    each('  worst', 'ms', ({ loaded }) => Math.max(...loaded)),
    each('An order when idle, median', 'ms', ({ idle }) => median(idle)),
    each('  worst', 'ms', ({ idle }) => Math.max(...idle)),
    each('The same folder again, all skipped', 's', ({ again }) => again.ms / 1000),
  ];
}

async function measureIn(folder, { runs, photos }) {
  const jpeg = await cameraJpeg();
  const dataDir = join(folder, 'gateway');
  return withServe(dataDir, ({ url, usage }) =>
    withChild('sharp-alone', async (sharp) => {
      const seller = await register(url, 'pia', 'photographer');
      const buyer = await openBuyer(url, dataDir, seller);
      const desk = { folder, jpeg, url, usage, seller, buyer, sharp };
      const pace = await warmUp(desk);
      const measured = await repeat(runs, () => measureRun(desk, pace, photos));
      return figuresOf(measured, photos, jpeg.length / 1e6, pace);
    }),
  );
}

module.exports = {
  summary: 'Publishing camera JPEGs, against sharp alone making their previews',
  ledgers: ['embedded'],
  sizes: [{ flag: '--photos', help: 'filing: the JPEGs in a run', least: 4, tiny: 2, usual: 100 }],
  whyUnavailable: whyNoUsage,
  measure: (options) => withFolder((folder) => measureIn(folder, options)),
};
