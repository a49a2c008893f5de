import { StoreCheckBody, StoreCheckPage } from '../../protocol/http/store';
import { permit } from '../auth/caller';
import { ok, route } from '../http/route';
import { checkStore, type ReadFeed } from './check-store';

export const storeRoutes = [
  route({
    method: 'post',
    path: '/v1/store/check',
    summary: 'Verify and repair one page of the object store, for admins',
    access: { scope: 'admin' },
    body: StoreCheckBody,
    reply: StoreCheckPage,
    async handle({ services: { reader, store }, caller, body }) {
      permit(caller, { roles: ['admin'] });
      const readFeed: ReadFeed = async (after, limit) => {
        await reader.catchUp('photos');
        return reader.query('photos', 'Feed', { topics: [], after, limit });
      };
      return ok(await checkStore(store, readFeed, body));
    },
  }),
];
