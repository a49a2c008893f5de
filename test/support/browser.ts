import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  chromium,
  type LaunchOptions,
  type Page,
} from 'playwright-core';
import { type Market, marketAt } from './http';
import { describeWith, findProgram } from './programs';
import { type Serve, startServe } from './serve';

const PATIENCE_MS = 30_000;

export const DESKTOP = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

export function describeBrowser(name: string, body: () => void): void {
  describeWith('chromium', name, body);
}

export function launchBrowser(options: LaunchOptions = {}): Promise<Browser> {
  const executablePath = findProgram('chromium');
  return chromium.launch({ executablePath, args: ['--disable-gpu'], ...options });
}

/** Gives a browser profile the login cookie. */
export async function logIn(context: BrowserContext, token: string): Promise<void> {
  const headers = { Authorization: `Bearer ${token}` };
  await context.request.put('/v1/sessions/cookie', { headers, failOnStatusCode: true });
}

export interface Site {
  market: Market;
  dataDir: string;
  /** A new browser profile at `path`, logged in if a token is given. It is closed after the test. */
  open(
    user: { token: string } | null,
    path?: string,
    options?: BrowserContextOptions,
  ): Promise<Page>;
}

/**
 * A gateway and a browser for the enclosing `describe`. A test fails if its page throws, breaks the
 * content security policy, opens an alert or asks anything of another origin.
 */
export function useSite(start = () => startServe({ args: ['--rate-limit', 'off'] })): Site {
  const site = {} as Site;
  const faults: string[] = [];
  let serve: Serve;
  let browser: Browser;
  jest.setTimeout(120_000);

  beforeAll(async () => {
    serve = await start();
    site.market = await marketAt(serve.url, serve.adminToken);
    site.dataDir = serve.dataDir;
    browser = await launchBrowser();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await serve?.stop();
  });

  site.open = async (user, path = '/', options = {}) => {
    const settings = { baseURL: serve.url, locale: 'en-GB', timezoneId: 'UTC', ...DESKTOP };
    const context = await browser.newContext({ ...settings, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on('weberror', (fault) => faults.push(String(fault.error().stack)));
    context.on('dialog', (dialog) => void (faults.push(dialog.message()), dialog.dismiss()));
    context.on('console', (message) => {
      if (/Content Security Policy|Trusted/i.test(message.text())) faults.push(message.text());
    });
    context.on('request', (request) => {
      if (
        !request
          .url()
          .replace(/^blob:/, '')
          .startsWith(serve.url)
      )
        faults.push(request.url());
    });
    if (user) await logIn(context, user.token);
    const page = await context.newPage();
    await page.goto(path);
    return page;
  };
  return site;
}

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds serious or critical, in light and in dark. */
export async function axeFindings(page: Page): Promise<string[]> {
  await page.evaluate(AXE);
  const findings: string[] = [];
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate<import('axe-core').AxeResults>('axe.run()');
    for (const { id, impact, nodes } of violations) {
      if (impact !== 'serious' && impact !== 'critical') continue;
      findings.push(`${colorScheme}, ${id}: ${nodes.map(({ html }) => html).join(' ')}`);
    }
  }
  return findings;
}

/**
 * Checks a view as it stands: no serious finding from axe, and nothing wider than a phone. With
 * SCREENSHOTS set to a folder, it is also saved there at both widths.
 */
export async function expectSound(page: Page, name: string): Promise<void> {
  const original = page.viewportSize()!;
  expect(await axeFindings(page)).toEqual([]);
  for (const [device, { viewport }] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    const folder = process.env.SCREENSHOTS;
    if (!folder) continue;
    mkdirSync(folder, { recursive: true });
    await page.waitForFunction(() => [...document.images].every(({ complete }) => complete));
    await page.screenshot({ path: join(folder, `${name}-${device}.png`) });
  }
  await page.setViewportSize(original);
}
