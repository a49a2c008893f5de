import { randomUUID } from 'node:crypto';
import type { Asset } from '../../protocol/asset';
import type { Site } from '../support/browser';
import { type Form, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';

/** A new photographer and a new customer for each test, and what they do away from the page. */
export function useCast(site: Site) {
  const send = (method: string, { token }: { token: string }, path: string, json?: object) =>
    success(site.market.call(method, path, { token, json, key: randomUUID() }));
  const cast = {
    pia: undefined as unknown as User,
    cal: undefined as unknown as User,
    send,
    publish: async (form: Form = {}) =>
      site.market.publish(cast.pia, {
        file: await drawPhoto(randomUUID()),
        name: 'a.jpg',
        ...form,
      }),
    correct: ({ id }: Asset, changes: object) =>
      send('PATCH', cast.pia, `/v1/assets/${id}`, changes),
    kill: ({ id }: Asset, reason = 'Staged') =>
      send('POST', cast.pia, `/v1/assets/${id}/kill`, { reason }),
  };
  beforeEach(async () => {
    [cast.pia, cast.cal] = await Promise.all([
      site.market.register('photographer'),
      site.market.customerWith(500),
    ]);
  });
  return cast;
}
