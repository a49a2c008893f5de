import type { Logger } from 'pino';
import type { Ledger } from '../../network/ledger';
import { type Action, ACTIONS, type Results } from '../../protocol/actions';
import { readAnswers } from '../../protocol/answers';
import {
  type BatchItem,
  type Fact,
  STEP_CHANNEL,
  type StepName,
  type StepOf,
  type StepResults,
} from '../../protocol/batch';
import { byChannel, type Channel, READS_FROM } from '../../protocol/channels';
import { type Outcome, unwrap } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { FeedTurns } from './feed-turns';
import { Lane } from './lane';

/** Orders of different payers touch different keys. The other channels each have a counter. */
const IN_FLIGHT: Record<Channel, number> = { clients: 1, admin: 1, photos: 1, trades: 4 };

export interface CommitTiming {
  deadlineMs: number;
  retryPauseMs: number;
}

const DEFAULT_TIMING: CommitTiming = { deadlineMs: 30_000, retryPauseMs: 100 };

/** The gateway's one way of writing to the ledger. */
export class Committer {
  private readonly lanes: Record<Channel, Lane>;
  private readonly turns: FeedTurns;

  constructor(ledger: Ledger, log: Logger, timing = DEFAULT_TIMING) {
    const applyOn = (channel: Channel) => async (items: BatchItem[]) => {
      const { result } = await ledger.submit(channel, 'Apply', [JSON.stringify(items)]);
      return readAnswers(items, result);
    };
    this.turns = new FeedTurns(applyOn('photos'));
    const laneOn = (channel: Channel): Lane =>
      new Lane({
        ...timing,
        mostInFlight: IN_FLIGHT[channel],
        ...(channel === 'photos'
          ? { apply: (items) => this.turns.apply(items), ready: () => this.turns.ready() }
          : { apply: applyOn(channel) }),
        async catchUp() {
          await Promise.all([channel, ...READS_FROM[channel]].map((read) => ledger.catchUp(read)));
        },
        onFailure: (err, items) => log.warn({ err, channel, items }, 'a batch failed'),
      });
    this.lanes = byChannel(laneOn);
  }

  /** Takes the facts of each transaction on `photos`, whichever gateway made it. */
  observe(facts: readonly Fact[]): void {
    this.turns.observe(facts);
  }

  async request<A extends Action>(request: SignedRequest<A>): Promise<Outcome<Results[A]>> {
    const outcome = await this.submit(
      ACTIONS[request.action].channel,
      request.account,
      request.compact,
    );
    return outcome as Outcome<Results[A]>;
  }

  async step<S extends StepName>(step: StepOf<S> & { step: S }): Promise<StepResults[S]> {
    const { step: name, account = '' }: { step: S; account?: string } = step;
    return unwrap(await this.submit(STEP_CHANNEL[name], account, step)) as StepResults[S];
  }

  close(): void {
    for (const lane of Object.values(this.lanes)) lane.close();
    this.turns.close();
  }

  /** An account is in one transaction at a time, so its wallet never conflicts with itself. */
  private submit(channel: Channel, account: string, item: BatchItem): Promise<Outcome<unknown>> {
    return this.lanes[channel].submit(item, IN_FLIGHT[channel] > 1 ? account : undefined);
  }
}
