import { connectNetwork, type FabricSdk, MARKET_MSP_ID } from '../../network/fabric';
import type { Deadlines } from '../../network/fabric/connector/peer-link';
import { openFabricSource } from '../../operator/audit/fabric-source';
import type { FreshLedger } from '../conformance/market';
import { PATIENT, type TestNetwork } from '../support/fabric';

/** For a network whose market is not open. Closing it calls `atEnd`, and removes the network. */
export async function freshLedgerOn(
  network: TestNetwork,
  sdk: FabricSdk,
  atEnd: () => unknown,
  deadlines: Partial<Deadlines> = {},
): Promise<FreshLedger> {
  const choices = { sdk, peer: 0, deadlines: { ...PATIENT, ...deadlines } };
  const [ledger, operator] = await Promise.all([
    connectNetwork(network.dir, choices),
    connectNetwork(network.dir, { ...choices, as: 'operator' }),
  ]).catch(async (error) => {
    await network.remove();
    throw error;
  });
  return {
    ledger,
    operator,
    mspId: MARKET_MSP_ID,
    names: network.status().names,
    auditSource: () => openFabricSource({ network: network.dir }),
    async close() {
      await Promise.all([ledger.close(), operator.close()]);
      await atEnd();
      await network.remove();
    },
  };
}
