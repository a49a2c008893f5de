// An integrator's program. `openapi.test.ts` generates `api.mts` beside a copy, and compiles both.
import createClient from 'openapi-fetch';
import type { paths } from './api.mjs';

export async function buy(baseUrl: string, token: string) {
  const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  const { data: feed } = await api.GET('/v1/feed', { params: { query: { topic: 'sport' } } });
  const entry = feed!.items[0];
  if (!('asset' in entry)) throw new Error('It is a ninjs item');
  const params = { path: { id: entry.asset.id } };
  const { data: shown } = await api.GET('/v1/assets/{id}/offers', { params });
  const { licence, price, termsHash } = shown!.offers[0];

  // A second order would be answered 200, and only a repeat with the first one's 201.
  const statuses = [];
  for (const key of ['"story-118"', 'story-118']) {
    const { response } = await api.POST('/v1/orders', {
      params: { header: { 'Idempotency-Key': key } },
      body: { asset: entry.asset.id, licence, price, termsHash },
    });
    statuses.push(response.status);
  }
  const { data: file } = await api.GET('/v1/assets/{id}/original', { params, parseAs: 'blob' });
  const { data: wallet } = await api.GET('/v1/wallet');
  console.log(JSON.stringify({ statuses, balance: wallet!.balance, bytes: file!.size }));
}
