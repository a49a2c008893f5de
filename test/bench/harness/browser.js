// The web page in a real Chromium.
const { existsSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { stoppingAfter } = require('./running');

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const VIEWPORT = { width: 1360, height: 860 };

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM_BIN ?? onPath.find((path) => existsSync(path));
}

function withBrowser(work) {
  // Playwright's own handlers would end the run before the market is removed.
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const launching = require('playwright-core').chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu'],
    ...signals,
  });
  const stop = () =>
    launching.then(
      (browser) => browser.close(),
      () => undefined,
    );
  return stoppingAfter(stop, () => launching.then(work));
}

/** A blank tab in a profile of its own, which holds the login cookie. */
async function loggedInTab(browser, url, token) {
  const context = await browser.newContext({ baseURL: url, viewport: VIEWPORT });
  const headers = { Authorization: `Bearer ${token}` };
  await context.request.put('/v1/sessions/cookie', { headers, failOnStatusCode: true });
  return context.newPage();
}

module.exports = { findChromium, loggedInTab, withBrowser };
