import { Status } from '../../protocol/http/status';
import { permit } from '../auth/caller';
import { ok, route } from '../http/route';
import { VERSION } from '../version';
import { ledgerStatus } from './ledger-status';

export const statusRoutes = [
  route({
    method: 'get',
    path: '/v1/status',
    summary: 'The state of the ledger, the stores and this gateway, for admins',
    access: { scope: 'admin' },
    reply: Status,
    async handle({ services: { reader, ledgerKind, network, store, liveReaders }, caller }) {
      permit(caller, { roles: ['admin'] });
      return ok({
        ledger: ledgerKind,
        network,
        ...(await ledgerStatus(reader)),
        stores: store.health(),
        liveReaders: liveReaders.count,
        version: VERSION,
        uptimeSeconds: Math.floor(process.uptime()),
        time: new Date().toISOString(),
      });
    },
  }),
];
