import { sha256Hex } from '../../protocol/hashing';
import { type Json, type Market, success } from './http';
import { drawPhoto } from './photos';

export interface Members {
  pia: { token: string };
  cal: { token: string };
  /** One of cal's. */
  revoked: { token: string };
}

export const CAL_LOGIN = { name: 'cal', password: 'a long secret' };

/** A little of everything that a market stores. */
export async function fillMarket(market: Market): Promise<Members> {
  const { admin, post } = market;
  const send = (method: string, { token }: { token: string }, path: string, json?: unknown) =>
    success(market.call(method, path, { token, json }));
  const pia = await market.register('photographer', 'pia');
  const cal = await success(
    market.call('POST', '/v1/accounts', { json: { ...CAL_LOGIN, role: 'customer' } }),
  );
  const revoked = await success(post(cal, '/v1/keys', { label: 'old desk', scopes: ['read'] }));
  await send('DELETE', cal, `/v1/keys/${revoked.id}`);
  await send('PUT', pia, '/v1/me/profile', { displayName: 'Pia, 写真家' });
  await send('POST', admin, '/v1/topics', { name: 'sport/fußball' });
  await send('PATCH', admin, '/v1/settings', { feeBasisPoints: 1000 });
  await send('PATCH', admin, '/v1/settings', { terms: { editorial: { territory: 'Europe' } } });
  await market.mint({ account: 'cal' }, 1000, 'bank-1');
  const mistake = await market.mint({ account: 'cal' }, 7, 'bank-2');
  await send('POST', admin, `/v1/mints/${mistake.id}/reverse`, { reason: 'A mistake' });
  await send('POST', cal, '/v1/subscriptions', { name: 'desk', filter: 'topic = sport' });

  const publish = async (title: string, more = {}) => {
    const file = await drawPhoto(title, { width: 64, height: 48 });
    return market.publish(pia, { file, name: `${title}.jpg`, title, ...more });
  };
  const goal = await publish('goal', { topics: 'sport/fußball' });
  const [staged, scoop] = [await publish('staged'), await publish('scoop', { exclusive: 300 })];
  await market.publish(pia, { file: Buffer.from('A story'), kind: 'file', name: 'story.txt' });
  await success(market.order(cal, goal, {}, 'first-order'));
  await success(market.order(cal, staged));
  await success(market.order(cal, scoop, { licence: 'exclusive' }));
  await send('PATCH', pia, `/v1/assets/${goal.id}`, { caption: 'In Milan', reason: 'Wrong city' });
  await send('POST', pia, `/v1/assets/${staged.id}/kill`, { reason: 'Staged' });
  await send('POST', cal, '/v1/edits', { asset: goal.id });
  await send('POST', cal, '/v1/subscriptions/desk/ack', { cursor: 2 });
  const paid = await success(post(pia, '/v1/payouts', { amount: 20 }, 'payout-1'));
  await send('POST', admin, `/v1/payouts/${paid.id}/settle`, { status: 'paid' });
  await success(post(pia, '/v1/payouts', { amount: 10 }, 'payout-2'));
  return {
    pia: { token: pia.token },
    cal: { token: cal.token },
    revoked: { token: revoked.token },
  };
}

/** All that its users can see of that market, and that must outlast any move or upgrade. */
export async function viewOf(market: Market, { pia, cal, revoked }: Members): Promise<Json> {
  const own = ['me', 'keys', 'wallet', 'statement', 'payouts', 'licences', 'edits'];
  const asked = [
    ...own.flatMap((path) => [
      ['pia', path],
      ['cal', path],
    ]),
    ...[
      'feed',
      'notices',
      'assets?q=milan',
      'assets',
      'subscriptions',
      'subscriptions/desk/feed',
    ].map((path) => ['cal', path]),
    ['cal', 'requests/trades/first-order'],
    ...['mints', 'topics', 'settings', 'wallet?account=platform'].map((path) => ['admin', path]),
  ] as ['pia' | 'cal' | 'admin', string][];

  const view: Json = { network: market.network, files: {} };
  for (const [who, path] of asked) {
    const body = await market.read({ pia, cal, admin: market.admin }[who], `/v1/${path}`);
    view[`${who} ${path}`] = body.items ?? body;
  }
  for (const { id, kind } of view['cal assets']) {
    view.files[id] = sha256Hex((await market.get(pia, `/v1/assets/${id}/original`)).bytes);
    if (kind === 'photo')
      expect((await market.get(cal, `/v1/assets/${id}/preview`)).status).toBe(200);
  }
  view.revoked = (await market.get(revoked, '/v1/me')).body.code;
  return view;
}

/** Shows that the market does not only look right: its password, ids and coins still work. */
export async function expectUsable(market: Market, { pia }: Members): Promise<void> {
  const cal = await success(market.call('POST', '/v1/sessions', { json: CAL_LOGIN }));
  const [first] = (await market.read(cal, '/v1/licences')).items;
  const again = { asset: first.asset, licence: 'editorial', price: 50 };
  expect(await market.post(cal, '/v1/orders', again, 'first-order')).toMatchObject({
    status: 201,
    body: { id: first.id },
  });
  const before = await market.balance(cal);
  await market.mint({ account: 'cal' }, 1000, 'bank-1');
  await market.mint({ account: 'cal' }, 5);
  await success(market.order(cal, await market.publish(pia)));
  expect(await market.balance(cal)).toBe(before + 5 - 50);
}
