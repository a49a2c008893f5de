import { mintTotals } from '../../chaincode/admin/tables';
import { killCount } from '../../chaincode/photos/tables';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { creditedMints, refundedKills } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { Channel } from '../../protocol/channels';
import type { ChannelStatus, LedgerStatus } from '../../protocol/http/status';

/** A peer that hangs must not hold up the report that says so. */
const PATIENCE_MS = 3000;

interface Probe<T> {
  channel: ChannelStatus;
  value?: T;
}

/** Asks all four channels at once. It never fails: one that does not answer is reported as down. */
export async function ledgerStatus(
  reader: MarketReader,
  patienceMs = PATIENCE_MS,
): Promise<LedgerStatus> {
  async function probe<T>(name: Channel, read: () => Promise<T>): Promise<Probe<T>> {
    const startedAt = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => (timer = setTimeout(reject, patienceMs)));
    try {
      const value = await Promise.race([reader.catchUp(name).then(read), timeout]);
      const latencyMs = Math.round(performance.now() - startedAt);
      return { channel: { name, status: 'up', latencyMs }, value };
    } catch {
      return { channel: { name, status: 'down', latencyMs: null } };
    } finally {
      clearTimeout(timer);
    }
  }

  const probes = await Promise.all([
    probe('clients', () => reader.get(pipelineTables.clients.market.at())),
    probe('admin', async () => (await reader.get(mintTotals.at()))?.count ?? 0),
    probe('photos', async () => {
      const [feed, kills = 0] = await Promise.all([
        reader.query('photos', 'Feed', { after: 'latest' }),
        reader.get(killCount.at()),
      ]);
      return { head: feed.cursor, kills };
    }),
    probe('trades', async () => {
      const [credited = 0, refunded = 0] = await reader.read([
        creditedMints.at(),
        refundedKills.at(),
      ]);
      return { credited, refunded };
    }),
  ]);
  const [, { value: mints }, { value: photos }, { value: trades }] = probes;
  return {
    channels: probes.map(({ channel }) => channel),
    feedHead: photos?.head ?? null,
    mints: mints ?? null,
    uncreditedMints: backlog(mints, trades?.credited),
    unrefundedKills: backlog(photos?.kills, trades?.refunded),
  };
}

/** Channels are read at different moments, so more may seem done than was asked for. */
function backlog(asked: number | undefined, done: number | undefined): number | null {
  return asked === undefined || done === undefined ? null : Math.max(0, asked - done);
}
