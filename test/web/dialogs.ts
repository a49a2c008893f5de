import type { Page } from 'playwright-core';

export const HOSTILE = '<img src=x onerror=alert(1)>';

/** Presses a button of the open dialog, or of the view if there is none. */
export async function press(page: Page, name: string): Promise<void> {
  const dialog = page.getByRole('dialog');
  const within = (await dialog.count()) > 0 ? dialog : page;
  await within.getByRole('button', { name, exact: true }).click();
}

/** Presses a button of the open dialog, and waits until that has closed it. */
export async function confirm(page: Page, name: string): Promise<void> {
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name, exact: true }).click();
  await dialog.waitFor({ state: 'detached' });
}

export const expectAlert = (page: Page, hasText: string | RegExp): Promise<void> =>
  page.getByRole('alert').filter({ hasText }).waitFor();

export const rowWith = (page: Page, hasText: string) => page.getByRole('row').filter({ hasText });

/** The gateway does the next POST to `path`, and the page never hears of it. */
export async function loseNextReply(page: Page, path: string): Promise<void> {
  let isLost = false;
  await page.route(`**${path}`, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.continue();
    isLost = true;
    const origin = new URL(page.url()).origin;
    await route.fetch({ headers: { ...route.request().headers(), origin } });
    await route.abort();
  });
}

/** As when its window is clicked after work in another. */
export const refocus = (page: Page) => page.evaluate(() => dispatchEvent(new Event('focus')));

/** Keeps the next request to `path` from the gateway. Gives, once it is made, what lets it go. */
export function holdNext(page: Page, path: string): Promise<() => Promise<void>> {
  return new Promise((held) => {
    void page.route(`**${path}`, (route) => held(() => route.continue()), { times: 1 });
  });
}

/** Does `meanwhile` after the page has made its next write to `path`, and before that arrives. */
export async function beforeNextWrite(page: Page, path: string, meanwhile: () => Promise<unknown>) {
  let isDone = false;
  await page.route(`**${path}`, async (route) => {
    if (!isDone && route.request().method() !== 'GET') {
      isDone = true;
      await meanwhile();
    }
    await route.continue();
  });
}
