import { intent } from '../../../protocol/intents';
import { respelt } from '../../conformance/market';
import { success } from '../../support/http';
import { type Part, send } from './part';

/** Receipts in both forms, a fee, inboxes before and after folding, and a key's monthly limit. */
export const orders: Part = {
  async fill({ market }, watch) {
    const { admin } = market;
    const set = (change: unknown) => send(market, admin, 'PATCH', 'settings', change);
    await set({ feeBasisPoints: 1000 });
    await set({ terms: { commercial: { durationDays: 30 } } });
    await set({ coin: { currency: 'EUR', value: '0.05' } });
    const pia = await market.register('photographer', 'pia');
    const cal = await market.register('customer', 'cal');
    await market.mint(cal, 1000);
    const [first, second] = [
      await market.publish(pia, { commercial: 80 }),
      await market.publish(pia),
    ];
    const packed = await success(market.order(cal, first, {}, 'packed'));
    // Reading a statement folds the inbox. The later sales stay in it.
    await market.read(pia, '/v1/statement');
    await set({ coin: { currency: 'EUR', value: '0.10' } });

    const limit = { label: 'Night editor', scopes: ['read', 'buy'], monthlyLimit: 100 };
    const editor = await send(market, cal, 'POST', 'keys', limit);
    const expiring = await success(
      market.order(editor, first, { licence: 'commercial', reference: 'PO-17 für März' }),
    );
    const [{ terms, ...offer }] = (await market.read(cal, `/v1/assets/${second.id}/offers`)).offers;
    const order = { ...offer, asset: second.id, version: 1, termsVersion: terms.version };
    const input = { ...order, reference: null, earlierLicences: null };
    const request = respelt(market.sign(cal, intent('order.place', input)), cal);
    await success(market.submit(request));

    watch(cal, 'licences', 'statement', 'keys', 'requests/trades/packed');
    watch(cal, `spending?month=${expiring.issuedAt.slice(0, 7)}`);
    watch(pia, 'wallet', 'statement', 'licences');
    watch(admin, 'settings', 'wallet?account=platform', 'statement?account=platform');
    return { pia: pia.token, cal: cal.token, editor: editor.token, first, packed, request };
  },

  async use({ market }, kept) {
    const [pia, cal, editor] = [kept.pia, kept.cal, kept.editor].map((token) => ({ token }));
    const { items } = await market.read(cal, '/v1/licences');
    expect(items.map(({ request }) => request)).toContain(kept.request);
    for (const { id, request } of items) {
      const { receipt } = await send(market, cal, 'POST', 'licences/check', { id, request });
      expect(receipt).toMatchObject({ id, request });
    }
    expect((await market.order(cal, kept.first, {}, 'packed')).body).toMatchObject(kept.packed);

    const dear = await market.publish(pia, { editorial: 101, commercial: 20 });
    expect((await market.order(editor, dear)).body.code).toBe('monthly_limit');
    await success(market.order(editor, dear, { licence: 'commercial' }));
    await send(market, pia, 'POST', 'payouts', { amount: 45 + 72 + 45 + 18 });
    expect(await market.balance(pia)).toBe(0);
  },
};
