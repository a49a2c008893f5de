import { KIB } from '../../protocol/limits';

/** How much one gateway holds open at once, and for how long it waits for a slow client. */
export const CAPACITY = {
  connections: 10_000,
  connectionsPerAddress: 1000,
  /** Streams and long polls. They leave connections free for everything else. */
  readers: 8000,
  readersPerAccount: 200,
  uploads: 256,
  uploadsPerAccount: 32,
  sftpConnections: 1000,
  /** All the photographers in a stadium may share one. */
  sftpConnectionsPerAddress: 100,

  /** For the TLS handshake, and again for the headers. Also for an SFTP login. */
  headersMs: 30_000,
  /** For a body that is not a file. */
  bodyMs: 30_000,
  /** A large upload on a poor link may take hours, so it is its rate that counts, not its age. */
  minBytesPerSecond: KIB,
  uploadWindowMs: 60_000,
  /** For a reply, a download or a stream of which the client takes nothing. */
  unreadMs: 120_000,
  /** For a connection on which nothing at all moves, unless it is waiting for the gateway. */
  silenceMs: 120_000,
};
export type Capacity = typeof CAPACITY;

/** Without rate limits, only what protects the gateway as a whole is left. */
export function capacityFor(isRateLimited: boolean, changes: Partial<Capacity> = {}): Capacity {
  const capacity = { ...CAPACITY, ...changes };
  if (isRateLimited) return capacity;
  return {
    ...capacity,
    connectionsPerAddress: Infinity,
    sftpConnectionsPerAddress: Infinity,
    readersPerAccount: Infinity,
    uploadsPerAccount: Infinity,
  };
}
