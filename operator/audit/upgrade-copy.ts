import { PeerCalls } from '../../chaincode/runtime/peer-calls';
import { State } from '../../chaincode/runtime/state';
import { isCurrent, pipelineTables, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { UPGRADE_PAGE_ROWS, upgradeStep } from '../../chaincode/runtime/upgrade';
import type { Channel } from '../../protocol/channels';
import { messageOf } from '../../support/errors';
import { fail } from './finding';
import { isRuleError, stateCalls } from './replay-context';
import { DEFINITIONS } from './replay-transaction';
import type { Replayed } from './replayed';

/**
 * The checks of state know only the present format. So a market that has yet to be upgraded is
 * checked as it will be afterwards: the upgrade runs on the audit's own copy of its state.
 */
export async function upgradeCopy(
  replayed: Replayed,
  channel: Channel,
  block: number,
): Promise<void> {
  const { migrations = [] } = DEFINITIONS[channel];
  const writer = { block, transaction: 'the upgrade that is still to come', timeMs: Date.now() };
  const call = { to: STATE_FORMAT, rows: UPGRADE_PAGE_ROWS };
  let serial = 0;

  let market = replayed.get(pipelineTables[channel].market.at());
  while (market && !isCurrent(market)) {
    const writes = new Map<string, string | undefined>();
    const stub = stateCalls(replayed, channel, writes);
    const state = new State(channel, new PeerCalls(stub, undefined));
    try {
      market = await upgradeStep(market, migrations, call, {
        state,
        network: market.network,
        id: '0'.repeat(64),
        now: new Date(writer.timeMs).toISOString(),
        emit: () => undefined,
        nextSerial: () => ++serial,
      });
    } catch (error) {
      if (!isRuleError(error)) throw error;
      fail('state', `The state cannot be upgraded: ${messageOf(error)}`, { channel });
    }
    await state.flush();
    replayed.write(channel, writes, writer);
  }
}
