import {
  isCurrent,
  OLDEST_FORMAT,
  pipelineTables,
  STATE_FORMAT,
} from '../../chaincode/runtime/tables';
import { byChannel, type Channel, CHANNELS } from '../../protocol/channels';
import { Books } from './books';
import { checkAccounts } from './check-accounts';
import { checkAssets } from './check-assets';
import { checkMints } from './check-mints';
import { checkMoney } from './check-money';
import { checkOriginals, type InspectOriginal } from './check-originals';
import { checkHoldings, checkReceipts } from './check-receipts';
import { Comparison, type EarlierReport } from './earlier-report';
import { fail, failIfDifferent, locate, FindingError } from './finding';
import { type Replay, replayChannel } from './replay-channel';
import { Replayed } from './replayed';
import type { AuditReport, ChannelReport, Counts, ReplayCounts, SoundReport } from './report';
import { ScratchDatabase } from './scratch-database';
import type { Source } from './source';
import { upgradeCopy } from './upgrade-copy';
import { Histories } from './views';

export interface AuditOptions {
  /** With it, every original is checked too. */
  inspectOriginal?: InspectOriginal | undefined;
  /** Another audit's report, whose blocks this ledger must have, or have been migrated from. */
  against?: EarlierReport | undefined;
  onProgress?: ((channel: Channel, block: number, last: number) => void) | undefined;
}

/** Closes the source. @throws SetupError if the ledger cannot be read, which is not a finding. */
export async function audit(source: Source, options: AuditOptions = {}): Promise<AuditReport> {
  let scratch: ScratchDatabase | undefined;
  try {
    scratch = new ScratchDatabase();
    return await auditInto(new Replayed(scratch), source, options);
  } catch (error) {
    if (error instanceof FindingError) return { ok: false, finding: error.finding };
    throw error;
  } finally {
    scratch?.close();
    source.close();
  }
}

async function auditInto(
  replayed: Replayed,
  source: Source,
  { inspectOriginal, against, onProgress }: AuditOptions,
): Promise<SoundReport> {
  const comparison = against && new Comparison(against);
  const replay: Replay = {
    source,
    replayed,
    histories: new Histories(replayed),
    counts: {
      blocks: 0,
      transactions: 0,
      invalidTransactions: 0,
      requests: 0,
      steps: 0,
      stateKeys: 0,
    },
    staleReads: { count: 0, first: null },
    onBlock(channel, head) {
      comparison?.saw(channel, head);
      onProgress?.(channel, head.block, source.heads[channel].block);
    },
    onImport: (channel, transaction) => comparison?.sawImport(channel, transaction),
  };
  const channels = {} as Record<Channel, ChannelReport>;
  // Each reads only from those before it.
  for (const channel of CHANNELS) {
    channels[channel] = await replayChannel(replay, channel).catch((error: unknown) => {
      throw locate(error, { channel });
    });
  }
  const network = networkOf(replayed);
  checkCommonStart(channels);
  comparison?.checkNetwork(network);
  for (const channel of CHANNELS) comparison?.checkChannel(channel, channels[channel]);

  const isUpgraded = CHANNELS.every((channel) => {
    const market = replayed.get(pipelineTables[channel].market.at());
    return market && isCurrent(market);
  });
  for (const channel of CHANNELS) await upgradeCopy(replayed, channel, channels[channel].block);
  const { counts, coins } = await checkState(replayed, network);
  const originals = inspectOriginal ? await checkOriginals(replayed, inspectOriginal) : null;
  return {
    ok: true,
    ledger: source.kind,
    network,
    format: isUpgraded ? STATE_FORMAT : OLDEST_FORMAT,
    channels,
    counts: { ...replay.counts, ...counts, originals },
    coins,
    staleReads: replay.staleReads,
  };
}

function networkOf(replayed: Replayed): string {
  const ids = byChannel((channel) => {
    const market = replayed.get(pipelineTables[channel].market.at());
    const problem = 'The market has not been opened on this channel, by Init or by a migration.';
    return market?.network ?? fail('state', problem, { channel });
  });
  for (const channel of CHANNELS) {
    const problem = 'The channels belong to different markets.';
    failIfDifferent('state', problem, ids.clients, ids[channel], { channel });
  }
  return ids.clients;
}

/** Nothing is served until all four are open, so if one has always had this format, so has the market. */
function checkCommonStart(channels: Record<Channel, ChannelReport>): void {
  const isNew = ({ unreplayed, origin }: ChannelReport): boolean => !unreplayed && !origin;
  const young = CHANNELS.find((channel) => isNew(channels[channel]));
  for (const channel of CHANNELS) {
    const { unreplayed } = channels[channel];
    // An earlier version's `Init` may have been cut off after some of the channels.
    if (!young || !unreplayed || unreplayed.transactions === 1) continue;
    const problem = `The channel was used in an earlier format, though ${young} was opened in this one.`;
    fail('replay', problem, { channel, block: unreplayed.firstBlock });
  }
}

/** All that needs no blocks, and so holds for imported state too. */
async function checkState(
  replayed: Replayed,
  network: string,
): Promise<
  Pick<SoundReport, 'coins'> & { counts: Omit<Counts, keyof ReplayCounts | 'originals'> }
> {
  const books = new Books(replayed);
  const accounts = await checkAccounts(replayed);
  const assets = await checkAssets(replayed);
  const { count: mints, ...minted } = await checkMints(replayed, books);
  const receipts = await checkReceipts(replayed, books, network);
  await checkHoldings(replayed);
  const { payouts, statementRows, ...held } = await checkMoney(replayed, books, minted);
  return {
    counts: { accounts, ...assets, mints, receipts, payouts, statementRows },
    coins: { ...minted, ...held },
  };
}
