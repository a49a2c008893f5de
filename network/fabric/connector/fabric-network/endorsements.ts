import type { Proposal } from 'fabric-common';
import { messageOf } from '../../../../support/errors';
import { Disagreement, isUnavailable, type Target } from '../peer-link';
import type { EndorsingPeer, Layout, ProposalAnswer } from './endorsing-peer';

/** How long a changed endorsement policy, or a peer that has left, may go unnoticed. */
const LAYOUTS_LIFETIME_MS = 10_000;

/** Gathers what the endorsement policy asks for, starting with one peer's own endorsement. */
export class Endorsements {
  private readonly layouts = new Map<string, { layouts: Layout[]; expires: number }>();

  constructor(
    private readonly own: EndorsingPeer,
    private others: readonly EndorsingPeer[],
    private readonly timeoutMs: number,
  ) {}

  async gather(target: Target, proposal: Proposal): Promise<[ProposalAnswer, ...ProposalAnswer[]]> {
    const first = await this.own.propose(proposal, this.timeoutMs);
    const asked = new Set<EndorsingPeer>();
    const rest = await Promise.all(
      (await this.stillNeeded(target)).map((mspId) =>
        this.fromOrganisation(mspId, proposal, asked),
      ),
    );
    if (rest.some(({ payload }) => !payload || !first.payload?.equals(payload))) {
      throw new Disagreement('The endorsing peers gave different answers');
    }
    return [first, ...rest];
  }

  /** The shortest list of organisations that must add an endorsement and that the profile has. */
  private async stillNeeded(target: Target): Promise<Layout> {
    let known = this.layouts.get(target.channel);
    if (!known || known.expires < performance.now()) {
      known = {
        layouts: await this.own.layouts(target),
        expires: performance.now() + LAYOUTS_LIFETIME_MS,
      };
      this.layouts.set(target.channel, known);
    }
    const [shortest] = known.layouts
      .map((layout) => layout.filter((_, index) => index !== layout.indexOf(this.own.mspId)))
      .filter((layout) => layout.every((mspId) => this.others.some((peer) => peer.mspId === mspId)))
      .sort((a, b) => a.length - b.length);
    if (shortest) return shortest;
    throw new Disagreement('The connection profile lacks peers that the endorsement policy needs');
  }

  private async fromOrganisation(
    mspId: string,
    proposal: Proposal,
    asked: Set<EndorsingPeer>,
  ): Promise<ProposalAnswer> {
    let lastError: unknown = 'the connection profile has too few';
    for (const peer of this.others) {
      if (peer.mspId !== mspId || asked.has(peer)) continue;
      asked.add(peer);
      try {
        return await peer.propose(proposal, this.timeoutMs);
      } catch (error) {
        lastError = error;
        if (isUnavailable(error)) {
          this.others = [...this.others.filter((other) => other !== peer), peer];
        }
      }
    }
    throw new Disagreement(`No further peer of ${mspId} endorsed: ${messageOf(lastError)}`);
  }
}
