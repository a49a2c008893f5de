// The weight of the web page, and scrolling at the end of a long grid against a short one.
/* global document, requestAnimationFrame, scrollBy, scrollTo, scrollY */
const assert = require('node:assert/strict');
const { withStarted } = require('../../support/cleanup');
const { whyMissing } = require('../../support/programs');
const { figure, median, percentile, ratio, repeat } = require('../harness/figures');
const { withMarket } = require('../harness/market');
const { tiny } = require('../harness/tiny');

const SHORT = 200;
/** Any further, and the short grid would ask for more. */
const SHORT_REACH = 150;
const LOADING_STEP_PX = 800;
const LOADING_MS = 8 * 60_000;
/** 1,500 px a second, at 60 frames. */
const STEP_PX = 25;
const FRAMES = tiny(240, 10);
const SAME_COST = { most: 1.5 };

/** Gives `work` a function that opens a blank tab in a new profile, which is logged in. */
function withBrowser(url, token, work) {
  // Loaded late, so that Playwright adds nothing to the heap in which other cases measure.
  const { DESKTOP, launchBrowser, logIn } = require('../../support/browser');
  // Playwright's own handlers would end the run before the market is removed.
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const newTab = async (browser) => {
    const context = await browser.newContext({ baseURL: url, ...DESKTOP });
    await logIn(context, token);
    return context.newPage();
  };
  return withStarted(
    launchBrowser(signals),
    (browser) => browser.close(),
    (browser) => work(() => newTab(browser)),
  );
}

/** Runs in the page: scrolls no faster than thumbnails load, until tile `reach` is there. */
async function scrollUntil({ reach, stepPx, patienceMs }) {
  const deadline = performance.now() + patienceMs;
  while (performance.now() < deadline) {
    await new Promise(requestAnimationFrame);
    if (![...document.images].every(({ complete }) => complete)) continue;
    const last = [...document.querySelectorAll('li[aria-posinset]')].at(-1);
    if (Number(last?.ariaPosInSet) >= reach) return scrollY;
    scrollBy(0, stepPx);
    await new Promise(requestAnimationFrame);
  }
  throw new Error(`The grid never reached picture ${reach}`);
}

/** Runs in the page, and resolves to the time between each frame and the next. */
async function scrollSteadily({ frames, stepPx }) {
  const intervals = [];
  let previous = await new Promise(requestAnimationFrame);
  while (intervals.length < frames) {
    scrollBy(0, stepPx);
    const now = await new Promise(requestAnimationFrame);
    intervals.push(now - previous);
    previous = now;
  }
  return intervals;
}

async function openGrid(tab, reach) {
  const seen = { scripts: [], pages: [], thumbnails: new Set(), failures: [] };
  tab.on('pageerror', (error) => seen.failures.push(error.message));
  tab.on('response', (reply) => {
    const type = reply.request().resourceType();
    if (reply.status() >= 400) seen.failures.push(`${reply.status()} ${reply.url()}`);
    else if (type === 'script') seen.scripts.push(reply);
    else if (reply.url().includes('/preview')) seen.thumbnails.add(reply.url());
    else if (new URL(reply.url()).pathname === '/v1/assets') {
      seen.pages.push(
        reply.json().then(
          ({ items }) => items.length,
          () => NaN,
        ),
      );
    }
  });
  await tab.goto('/');
  const loading = { reach, stepPx: LOADING_STEP_PX, patienceMs: LOADING_MS };
  const endY = await tab.evaluate(scrollUntil, loading);
  const devtools = await tab.context().newCDPSession(tab);
  // The thread's own time, which other work on the machine hardly changes.
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  return { tab, devtools, seen, endY };
}

async function readMetrics(devtools) {
  const { metrics } = await devtools.send('Performance.getMetrics');
  return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
}

/** Over the last stretch that was loaded. */
async function timeScrolling({ tab, devtools, endY }) {
  await tab.evaluate((y) => scrollTo(0, y), endY - FRAMES * STEP_PX);
  await tab.evaluate(scrollSteadily, { frames: 20, stepPx: 0 });
  const before = await readMetrics(devtools);
  const intervals = await tab.evaluate(scrollSteadily, { frames: FRAMES, stepPx: STEP_PX });
  const after = await readMetrics(devtools);
  assert.ok(Math.abs((await tab.evaluate(() => scrollY)) - endY) < STEP_PX, 'it did not scroll');
  await devtools.send('HeapProfiler.collectGarbage');
  return {
    medianMs: median(intervals),
    slowMs: percentile(intervals, 95),
    threadMs: ((after.TaskDuration - before.TaskDuration) * 1000) / FRAMES,
    elements: await tab.evaluate(() => document.querySelectorAll('*').length),
    heapMb: (await readMetrics(devtools)).JSHeapUsedSize / 1e6,
  };
}

async function checkGrid({ seen }, pictures, reach) {
  assert.deepEqual(seen.failures, []);
  assert.equal(sum(await Promise.all(seen.pages)), pictures, 'pictures in the grid');
  assert.ok(seen.thumbnails.size >= reach, `only ${seen.thumbnails.size} thumbnails loaded`);
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function scriptKb({ seen }) {
  assert.ok(seen.scripts.length > 0, 'the page loaded no script');
  const headers = seen.scripts.map((reply) => reply.headers());
  assert.ok(headers.every((header) => header['content-encoding'] === 'gzip'));
  return sum(headers.map((header) => Number(header['content-length']))) / 1000;
}

const COMPARED = [
  ['medianMs', 'Median frame', 'ms', SAME_COST],
  ['slowMs', '95th percentile frame', 'ms', SAME_COST],
  ['threadMs', 'Main thread a frame', 'ms', SAME_COST],
  ['elements', 'DOM', 'elements', SAME_COST],
  ['heapMb', 'Script heap', 'MB'],
];

async function compareGrids(newTab, { runs, pictures }) {
  const short = await openGrid(await newTab(), SHORT_REACH);
  const long = await openGrid(await newTab(), pictures);
  // In turns, so that both have the same noise.
  const [, ...warm] = await repeat(1 + runs, async () => [
    await timeScrolling(short),
    await timeScrolling(long),
  ]);
  await checkGrid(short, SHORT, SHORT_REACH);
  await checkGrid(long, pictures, pictures);

  const comparisons = COMPARED.flatMap(([key, name, unit, target]) => {
    const [few, many] = [0, 1].map((side) => warm.map((pair) => pair[side][key]));
    return [
      figure(`${name}, with ${SHORT}`, unit, few),
      figure(`  with ${pictures}`, unit, many),
      ratio('  long against short', many, few, target),
    ];
  });
  return [figure('Script, gzipped', 'KB', [scriptKb(short)], { most: 100 }), ...comparisons];
}

function measureOn(market, options) {
  const work = async ({ url, call }) => {
    const [seller] = await call('register', 'photographer', ['pia']);
    const [token] = await call('register', 'customer', ['cal']);
    await call('publish', seller, await call('storeThumbnails', 'pia', options.pictures));
    await call('finishIndexing');
    return withBrowser(url, token, (newTab) => compareGrids(newTab, options));
  };
  // Nobody looks at thumbnails as fast as this loads them.
  return market.withGateway(work, { rates: null });
}

module.exports = {
  summary: "The web page's script, and scrolling a long grid",
  ledgers: ['embedded'],
  sizes: [{ flag: '--pictures', help: "web: the long grid's length", least: 300, usual: 5000 }],
  whyUnavailable: () => whyMissing('chromium'),
  measure: (options) => withMarket(options.ledger, (market) => measureOn(market, options)),
};
