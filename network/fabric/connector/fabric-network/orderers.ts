import type { Commit, Committer } from 'fabric-common';
import { LedgerError } from '../../../ledger';
import { messageOf } from '../../../../support/errors';
import { failureAt, type Session } from './session';

/** The statuses with which an orderer turns a transaction down for good. */
const REFUSALS = ['BAD_REQUEST', 'FORBIDDEN', 'REQUEST_ENTITY_TOO_LARGE'];

interface Orderer {
  name: string;
  connect(): Promise<Committer>;
}

export class Orderers {
  private orderers: readonly Orderer[];
  private readonly timeoutMs: number;

  constructor(session: Session) {
    const { orderers, deadlines } = session.settings;
    this.orderers = orderers.map((node) => ({
      name: node.name,
      connect: session.lazily(session.client.newCommitter(node.name), node),
    }));
    this.timeoutMs = deadlines.orderMs / Math.min(orderers.length, 3);
  }

  /** Tries each orderer until one takes it. Sent twice, a transaction is still valid only once. */
  async broadcast(commit: Commit): Promise<void> {
    let failure = new LedgerError('unavailable', 'There is no orderer');
    let mayBeTaken = false;
    for (const orderer of this.orderers) {
      let reply: { status: string; info: string };
      try {
        const committer = await orderer.connect();
        const envelope = commit.getSignedEnvelope() as Buffer;
        reply = (await committer.sendBroadcast(envelope, this.timeoutMs)) as typeof reply;
      } catch (error) {
        reply = { status: 'No answer', info: messageOf(error) };
      }
      if (reply.status === 'SUCCESS') return;

      const refused = REFUSALS.includes(reply.status) && !mayBeTaken;
      const reason = `${reply.status}: ${reply.info}`;
      failure = failureAt(orderer.name, refused ? 'rejected' : 'unknown', reason);
      if (refused) break;
      // A follower that fails may already have passed it on to the leader.
      mayBeTaken = true;
      this.orderers = [...this.orderers.filter((other) => other !== orderer), orderer];
    }
    throw failure;
  }
}
