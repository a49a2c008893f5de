import { pipelineTables } from '../../chaincode/runtime/tables';
import { type Channel, type ChannelNames, CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { formatNames } from '../channel-names';
import { type Ledger, LedgerError } from '../ledger';
import { MarketReader } from './reader';

/** Every fabric-contract-api chaincode has it, and it works before `Init`. */
export const METADATA_QUERY = 'org.hyperledger.fabric:GetMetadata';

/**
 * Makes sure that each name leads to the chaincode that it should, before anything is written.
 * `advice` is added to the message when one does not answer.
 */
export async function checkChaincodes(
  ledger: Ledger,
  names: ChannelNames,
  advice: string,
): Promise<void> {
  for (const role of CHANNELS) {
    const target = `the chaincode "${names[role].chaincode}" on the channel "${names[role].channel}"`;
    try {
      const found = roleIn(await ledger.evaluate(role, METADATA_QUERY, []));
      if (found !== role) {
        throw new SetupError(
          `Expected the ${role} contract, but ${target} is ${found ? `the ${found} contract` : 'something else'}. Check --channels and the packages.`,
        );
      }
      await checkStoredNames(ledger, role, names);
    } catch (cause) {
      if (!(cause instanceof LedgerError)) throw cause;
      throw new SetupError(`Cannot use ${target}. ${advice}\nFabric said: ${cause.message}`, {
        cause,
      });
    }
  }
}

/** Our chaincode server gives the role as the title. */
function roleIn(metadata: string): Channel | undefined {
  try {
    const { info } = JSON.parse(metadata) as { info: { title: unknown } };
    return CHANNELS.find((role) => role === info.title);
  } catch {
    return undefined;
  }
}

/** Chaincodes call each other by the names that `Init` stored, whatever a client is told. */
async function checkStoredNames(ledger: Ledger, role: Channel, names: ChannelNames): Promise<void> {
  const record = await new MarketReader(ledger).get(pipelineTables[role].market.at());
  const stored = record && formatNames(record.names);
  if (stored === undefined || stored === formatNames(names)) return;
  const flag = stored === '' ? 'Leave --channels out' : `Use --channels ${stored}`;
  throw new SetupError(`This market was opened under other names. ${flag}.`);
}
