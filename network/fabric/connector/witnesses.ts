import { messageOf } from '../../../support/errors';
import { pause } from '../../../support/retry';
import { ChannelConfig, WITNESS_POLICY } from '../channel/config';
import { endorsementOf } from '../channel/transaction';
import { Endorser, type SignedAnswer, type SignedProposal } from './endorser';
import { Disagreement, type LinkSettings } from './peer-link';
import { type NodeAddress, peersOf } from './profile';

/** How long a new witness may go unnoticed while the others do their work. */
const CONFIG_LIFETIME_MS = 10_000;
/** How long after the operator's own answer a witness may take, before the next is asked too. */
const PATIENCE_MS = 250;
/** A witness that has owed an answer for this long is not worth a wait, if another can be asked again. */
const SILENCE_MS = 2000;

interface WitnessPeer {
  node: NodeAddress;
  /** Made when it is first asked, so that an address that is no address fails only that attempt. */
  endorser?: Endorser;
  /** When it was first asked since it last gave an endorsement. */
  owesSince?: number | undefined;
}

/**
 * Gets one witness's endorsement. A peer's gateway service would pick a witness at random each time
 * and wait out one that hangs, so a single witness could hold up half of all writes.
 */
export class Witnesses {
  private readonly configs = new Map<string, { config: ChannelConfig; expires: number }>();
  private readonly peers = new Map<string, WitnessPeer>();
  private favourite: WitnessPeer | undefined;

  constructor(private readonly settings: LinkSettings) {}

  /** The channel's configuration, if it has witnesses. */
  async on(channel: string, read: () => Promise<Uint8Array>): Promise<ChannelConfig | undefined> {
    let known = this.configs.get(channel);
    if (!known || known.expires < performance.now()) {
      const bytes = await read();
      const isSame = known !== undefined && Buffer.compare(known.config.bytes, bytes) === 0;
      const config = known && isSame ? known.config : new ChannelConfig(bytes);
      known = { config, expires: performance.now() + CONFIG_LIFETIME_MS };
      this.configs.set(channel, known);
    }
    return known.config.witnesses.length > 0 ? known.config : undefined;
  }

  /** For when a policy may have changed. If the witness in use may be to blame, another takes over. */
  reconsider({ blamesWitness = false } = {}): void {
    for (const known of this.configs.values()) known.expires = 0;
    if (!blamesWitness || !this.favourite) return;
    const peers = [...this.peers.values()];
    this.favourite = peers[(peers.indexOf(this.favourite) + 1) % peers.length];
  }

  /**
   * Asks the witness that last endorsed while the operator's peer works out `own`, and then the
   * others in turn. Fails as `own` does, or with a `Disagreement`.
   */
  async cosign(
    config: ChannelConfig,
    proposal: SignedProposal,
    own: Promise<Uint8Array>,
  ): Promise<SignedAnswer> {
    const ended = new AbortController();
    const wait = (ms: number): Promise<unknown> => own.then(() => pause(ms, ended.signal));
    let onDifference = (): void => undefined;
    const someoneDiffers = new Promise<void>((resolve) => (onDifference = resolve));

    const ask = async (peer: WitnessPeer): Promise<SignedAnswer> => {
      const { name } = peer.node;
      peer.endorser ??= new Endorser(peer.node, this.settings.clientTls);
      const signed = await peer.endorser.propose(proposal, this.settings.deadlines.proposalMs);
      if (Buffer.compare(signed.answer, await own) !== 0) {
        onDifference();
        throw new Error(`${name} gave another answer`);
      }
      const signers = config.signers([endorsementOf(signed.answer, signed)]);
      if (!config.allows(WITNESS_POLICY, signers)) {
        throw new Error(`${name} did not sign as a witness`);
      }
      peer.owesSince = undefined;
      if (!ended.signal.aborted) this.favourite = peer;
      ended.abort();
      return signed;
    };
    const giveUpOn = async (peer: WitnessPeer): Promise<never> => {
      const owedMs = performance.now() - (peer.owesSince ??= performance.now());
      await Promise.all([someoneDiffers, wait(Math.max(PATIENCE_MS, SILENCE_MS - owedMs))]);
      throw new Error(`${peer.node.name} is silent`);
    };

    const attempts: Promise<SignedAnswer>[] = [];
    try {
      for (const peer of this.candidates(config)) {
        const attempt = Promise.race([giveUpOn(peer), ask(peer)]);
        attempts.push(attempt);
        await Promise.race([attempt.catch(() => undefined), wait(PATIENCE_MS)]);
        if (ended.signal.aborted) break;
      }
      return await Promise.any(attempts);
    } catch (error) {
      await own;
      this.reconsider();
      const reasons = (error as AggregateError).errors.map(messageOf).join('; ');
      throw new Disagreement(`No witness endorsed: ${reasons}`);
    } finally {
      ended.abort();
    }
  }

  close(): void {
    for (const { endorser } of this.peers.values()) endorser?.close();
  }

  private candidates(config: ChannelConfig): WitnessPeer[] {
    const peers = config.witnesses
      .flatMap((mspId) => peersOf(config, mspId))
      .map((node) => {
        const key = `${node.address} ${node.tlsCa ?? ''}`;
        const peer = this.peers.get(key) ?? { node };
        this.peers.set(key, peer);
        return peer;
      });
    return peers.sort((a, b) => Number(b === this.favourite) - Number(a === this.favourite));
  }
}
