import { files } from '../../chaincode/photos/tables';
import { StoreCheckBody, StoreCheckPage } from '../../protocol/http/store';
import { permit } from '../auth/caller';
import { ok, route } from '../http/route';
import { checkStore, type Listings } from './check-store';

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
      const listings: Listings = {
        async feed(after, limit) {
          await reader.catchUp('photos');
          return reader.query('photos', 'Feed', { topics: [], after, limit });
        },
        publishers: (hashes) => reader.read(hashes.map((sha256) => files.at(sha256))),
        sealedEntries: (feed, after, limit) =>
          reader.query('photos', 'SealedEntries', { feed, after, limit }),
        sealedFeedAfter: async (after) =>
          (await reader.query('photos', 'SealedFeeds', { after, limit: 1 })).items[0]?.id,
      };
      return ok(await checkStore(store, listings, body));
    },
  }),
];
