import {
  isCurrent,
  type MarketRecord,
  pipelineTables,
  STATE_FORMAT,
} from '../../chaincode/runtime/tables';
import { CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import type { Ledger } from '../ledger';
import { MarketReader } from './reader';

/** In the order of `CHANNELS`. */
export function marketRecords(ledger: Ledger): Promise<(MarketRecord | undefined)[]> {
  const reader = new MarketReader(ledger);
  return Promise.all(
    CHANNELS.map((channel) =>
      reader.confirmed(
        channel,
        () => reader.get(pipelineTables[channel].market.at()),
        (record) => record !== undefined && isCurrent(record),
      ),
    ),
  );
}

export async function isInitialised(ledger: Ledger): Promise<boolean> {
  return (await marketRecords(ledger)).every((record) => record !== undefined);
}

/** The id of the market on this ledger, once it is sure that this version can serve it. */
export async function networkIdOf(ledger: Ledger): Promise<string> {
  const records = await marketRecords(ledger);
  const [first] = records;
  if (!first || !records.every((record) => record !== undefined)) {
    throw new SetupError('This ledger holds no market yet. Run `hyperpubsub network init` first.');
  }
  for (const { format } of records) assertReadable(format);
  if (records.some((record) => record.network !== first.network)) {
    throw new SetupError('These four channels belong to different markets. Check their names.');
  }
  if (!records.every(isCurrent)) {
    throw new SetupError(
      `This market has not been upgraded to format ${STATE_FORMAT} yet. Run \`hyperpubsub network up\`. On a network of your own, deploy this version's chaincode and run \`hyperpubsub network init\`.`,
    );
  }
  return first.network;
}

export function assertReadable(format: number): void {
  if (format <= STATE_FORMAT) return;
  throw new SetupError(
    `This ledger has format ${format}, and this version reads up to ${STATE_FORMAT}. Upgrade HyperPubSub.`,
  );
}
