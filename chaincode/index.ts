import type { Channel } from '../protocol/channels';
import { AdminContract } from './admin/contract';
import { ClientsContract } from './clients/contract';
import { PhotosContract } from './photos/contract';
import type { Contract } from './runtime/contract-api';
import type { Host } from './runtime/host';
import { TradesContract } from './trades/contract';

/**
 * The same four classes run on Fabric and on the embedded ledger. Each declares `Init`, `Apply`,
 * `Read` and `Outcome` for itself: subclasses of a decorated contract would share one list of
 * transactions.
 */
export const CONTRACTS: Record<Channel, new (host: Host) => Contract> = {
  clients: ClientsContract,
  admin: AdminContract,
  photos: PhotosContract,
  trades: TradesContract,
};
