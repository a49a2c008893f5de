import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success } from '../support/http';
import { drawPhoto } from '../support/photos';

const HOSTILE = '<img src=x onerror=alert(1)>"\'<script>alert(2)&amp;';

describeBrowser("the page's safety", () => {
  const site = useSite();

  test('it comes with a strict policy, at every view, in under 100 KB of compressed script', async () => {
    const { call } = site.market;
    const html = { headers: { Accept: 'text/html' } };
    const page = await call('GET', '/');
    expect((await call('GET', '/assets/anything', html)).bytes).toEqual(page.bytes);
    const policy = page.headers.get('Content-Security-Policy');
    expect(policy).toMatch(/default-src 'none';script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    for (const path of ['/v1/nothing', '/static/nothing.js', '/static/..%2fserve.js']) {
      expect((await call('GET', path, html)).body.code).toBe('not_found');
    }

    const scripts = [...page.bytes.toString().matchAll(/<script[^>]* src="([^"]+)"/g)];
    expect(scripts).toHaveLength(1);
    const script = await call('GET', scripts[0]![1]!);
    expect(script.headers.get('Content-Encoding')).toBe('gzip');
    expect(gzipSync(script.bytes).length).toBeLessThan(100_000);
  });

  test('HTML in anything that a photographer writes stays text', async () => {
    const { market } = site;
    const [pia, cal] = await Promise.all([
      market.register('photographer'),
      market.customerWith(50),
    ]);
    const fields = [
      'title',
      'caption',
      'creator',
      'credit',
      'copyright',
      'instructions',
      'usageTerms',
    ];
    const text = Object.fromEntries(
      [...fields, 'keywords', 'fileName'].map((name) => [name, HOSTILE]),
    );
    const asset = await market.publish(pia, { file: await drawPhoto('hostile'), ...text });
    const json = { displayName: HOSTILE, location: 'W'.repeat(200) };
    await success(market.call('PUT', '/v1/me/profile', { token: pia.token, json }));
    await success(market.order(cal, asset, { reference: HOSTILE }));
    const correction = { caption: `${HOSTILE} ${'W'.repeat(500)}`, reason: HOSTILE };
    await success(
      market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, json: correction }),
    );

    const page = await site.open(cal);
    const views = { '/': 3, [`/assets/${asset.id}`]: 13, '/licences': 3, '/wallet': 4 };
    for (const [path, times] of Object.entries({
      ...views,
      [`/?q=${encodeURIComponent(HOSTILE)}`]: 4,
    })) {
      await page.goto(path);
      await page.waitForFunction(
        ([text, times]) => document.body.textContent!.split(text).length > times,
        [HOSTILE, times] as const,
      );
      expect(await page.locator('body script, [onerror], img[src=x]').count()).toBe(0);
      await expectSound(page, `hostile-${times}`);
    }
  });

  test.each([
    ['page.html', '<!doctype html><script>alert(1)</script>'],
    ['picture.svg', '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'],
  ])('an uploaded %s is only ever a download', async (name, content) => {
    const { market } = site;
    const pia = await market.register('photographer');
    const file = Buffer.from(content);
    expect((await market.upload(pia, { file, name })).body.code).toBe('unsupported_media');
    const { id } = await market.publish(pia, { file, name, kind: 'file' });

    const page = await site.open(pia, `/assets/${id}`);
    await page
      .locator('.stage')
      .getByText(/(HTML|SVG) file/)
      .waitFor();
    const downloading = page.waitForEvent('download');
    await page.evaluate((path) => location.assign(path), `/v1/assets/${id}/original`);
    expect(readFileSync(await (await downloading).path())).toEqual(file);
    expect(new URL(page.url()).pathname).toBe(`/assets/${id}`);
    expect((await market.get(pia, `/v1/assets/${id}/preview`)).status).toBe(404);
  });

  test('a page on another port of the same host cannot buy with the cookie', async () => {
    const { market } = site;
    const cal = await market.customerWith(50);
    const asset = await market.publish(await market.register('photographer'));
    const other = createServer((_, res) => res.end('Another page')).listen(0, '127.0.0.1');
    await once(other, 'listening');
    try {
      const own = await site.open(cal);
      // A context of its own, since the suite's contexts may not leave the gateway.
      const context = await own.context().browser()!.newContext();
      await context.addCookies(await own.context().cookies());
      const page = await context.newPage();
      await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
      const body = JSON.stringify({ asset: asset.id, licence: 'editorial', price: 50 });
      const answered = page.waitForResponse(`${market.url}/v1/orders`);
      await page.evaluate(
        ([action, body]) => {
          // A form whose one field makes its text/plain body valid JSON.
          const form = Object.assign(document.createElement('form'), {
            action,
            method: 'POST',
            enctype: 'text/plain',
          });
          const name = `${body!.slice(0, -1)},"reference":"`;
          form.append(Object.assign(document.createElement('input'), { name, value: '"}' }));
          document.body.appendChild(form).submit();
        },
        [`${market.url}/v1/orders`, body],
      );
      expect((await answered).status()).toBe(403);
      expect(await market.balance(cal)).toBe(50);
    } finally {
      other.close().closeAllConnections();
    }
  });
});
