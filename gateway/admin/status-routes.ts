import { files } from '../../chaincode/photos/tables';
import { Status } from '../../protocol/http/status';
import { StoreCheckBody, StoreCheckPage } from '../../protocol/http/store';
import { ADMINS } from '../auth/caller';
import { ok, route } from '../http/route';
import { VERSION } from '../version';
import { checkStore, type Listings } from './check-store';
import { ledgerStatus } from './ledger-status';

export const statusRoutes = [
  route({
    operationId: 'getStatus',
    method: 'get',
    path: '/v1/status',
    summary: 'The state of the ledger, the stores and this gateway',
    description:
      'A channel is `down` if a read fails or takes over 3 s, and its figures are then `null`. ' +
      'Without `clients` nobody can be admitted, and the answer is 503. Gateways credit mints ' +
      'and refund kills by themselves.',
    access: ADMINS,
    reply: Status,
    async handle({ services: { reader, ledgerKind, network, store, liveReaders } }) {
      const ledger = await ledgerStatus(reader);
      // A channel that is down would hold up the report that says so.
      const lost =
        ledger.feedHead === null
          ? null
          : await reader.query('photos', 'LostOriginals', {}).catch(() => null);
      return ok({
        ledger: ledgerKind,
        network,
        ...ledger,
        lostOriginals: lost && [...new Set(lost.items)],
        stores: store.health(),
        liveReaders: liveReaders.count,
        version: VERSION,
        uptimeSeconds: Math.floor(process.uptime()),
        time: new Date().toISOString(),
      });
    },
  }),

  route({
    operationId: 'checkStore',
    method: 'post',
    path: '/v1/store/check',
    summary: 'Verify and repair one page of the object store',
    description:
      'It stops early after 3 s. Go on while there is `more`, on any gateway. A sealed entry ' +
      'counts as one original.',
    access: ADMINS,
    body: StoreCheckBody,
    reply: StoreCheckPage,
    async handle({ services: { reader, store }, body }) {
      const listings: Listings = {
        async feed(after, limit) {
          await reader.catchUp('photos');
          return reader.query('photos', 'Feed', { topics: [], unlisted: true, after, limit });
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
