import { SetupError } from '../../protocol/setup-error';
import { type FabricConnection, readLinkSettings } from '../../network/fabric/connector/connect';
import { GatewayLink } from '../../network/fabric/connector/gateway-link';
import type { Target } from '../../network/fabric/connector/peer-link';
import { messageOf } from '../../support/errors';
import { fewAttempts, retry } from '../../support/retry';

const ATTEMPTS = 3;
const RETRY_MS = 300;
/** An audit is in no hurry, and a block can be large. */
const CALL_MS = 20_000;

/** One peer, which answers from its own copy of the ledger. Nothing is ever ordered. */
export interface PeerReader {
  name: string;
  /** @throws SetupError */
  call(target: Target, name: string, args: readonly string[]): Promise<Uint8Array>;
  close(): void;
}

export function openPeers(connection: FabricConnection): PeerReader[] {
  const settings = readLinkSettings(connection);
  return settings.peers.map((address) => {
    const link = new GatewayLink(address, settings);
    return {
      name: link.name,
      call(target, name, args) {
        const ask = (): Promise<Uint8Array> => link.askItself(target, name, args, CALL_MS);
        return retry(ask, fewAttempts(ATTEMPTS, RETRY_MS)).catch((cause: unknown) => {
          throw new SetupError(`${name} on ${target.channel} failed: ${messageOf(cause)}`, {
            cause,
          });
        });
      },
      close: () => link.close(),
    };
  });
}
