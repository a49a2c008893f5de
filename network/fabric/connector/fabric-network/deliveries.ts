import { Readable } from 'node:stream';
import type { BlockType, EventCallback, Eventer, EventInfo, EventService } from 'fabric-common';
import type { NodeAddress } from '../profile';
import type { Session } from './session';

export interface Subscription {
  channel: string;
  blockType: BlockType;
  startBlock: number;
  listen(service: EventService, callback: EventCallback): void;
}

/** The SDK counts a quiet stream as started after this long. */
const SETUP_MS = 500;

/**
 * What a peer delivers to one listener, until it fails or `signal` aborts. The SDK would read as
 * fast as the peer sends, so its stream is paused while the reader is behind.
 */
export function deliveries(
  session: Session,
  node: NodeAddress,
  subscription: Subscription,
  signal: AbortSignal,
): AsyncIterable<EventInfo> {
  const { channel, blockType, startBlock } = subscription;
  const eventer: Eventer & { stream?: Readable | null } = session.client.newEventer(node.name);
  const service = session.channel(channel).newEventService(node.name);
  const output = new Readable({ objectMode: true, signal, read: () => eventer.stream?.resume() });
  output.once('close', () => eventer.disconnect());

  subscription.listen(service, (error, event) => {
    if (error) output.destroy(error);
    else if (event && !output.push(event)) eventer.stream?.pause();
  });
  session.sign(service, (identity) => service.build(identity, { blockType, startBlock }));

  async function start(): Promise<void> {
    await eventer.connect(session.endpointOf(node));
    if (!output.destroyed) await service.send({ targets: [eventer], requestTimeout: SETUP_MS });
  }
  void start()
    .catch((error: unknown) => output.destroy(error as Error))
    .finally(() => {
      if (output.destroyed) eventer.disconnect();
    });
  return output;
}
