import type { Logger } from 'pino';
import type { Ledger } from '../../network/ledger';
import { type Action, ACTIONS, type Results } from '../../protocol/actions';
import {
  type Answer,
  type BatchItem,
  type Fact,
  itemFor,
  STEP_CHANNEL,
  type StepName,
  type StepOf,
  type StepResults,
} from '../../protocol/batch';
import { byChannel, type Channel, READS_FROM } from '../../protocol/channels';
import { type Outcome, unwrap } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { diskProblem } from '../../support/disk-errors';
import { FailureLog } from '../../support/failure-log';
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
  /** Whether the ledger's disk has refused a block since `probeDisk` last succeeded. */
  lacksDisk = false;
  private readonly lanes: Record<Channel, Lane>;
  private readonly turns: FeedTurns;

  constructor(
    private readonly ledger: Ledger,
    log: Logger,
    timing = DEFAULT_TIMING,
  ) {
    const failures = new FailureLog(log);
    const applyOn = (channel: Channel) => async (items: BatchItem[]) => {
      const { result } = await ledger.submit(channel, 'Apply', [JSON.stringify(items)]);
      failures.succeeded(`committing on ${channel}`);
      return JSON.parse(result) as Answer[];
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
        onFailure: (error) => {
          // `DiskWatch` logs that once for the whole gateway.
          if (diskProblem(error)) this.lacksDisk = true;
          else failures.failed(`committing on ${channel}`, error);
        },
      });
    this.lanes = byChannel(laneOn);
  }

  /** Takes the facts of each transaction on `photos`, whichever gateway made it. */
  observe(facts: readonly Fact[]): void {
    this.turns.observe(facts);
  }

  async request<A extends Action>(request: SignedRequest<A>): Promise<Outcome<Results[A]>> {
    const { channel } = ACTIONS[request.action];
    const outcome = await this.submit(channel, request.account, itemFor(request));
    return outcome as Outcome<Results[A]>;
  }

  /** What the ledger would answer now. Nothing is ordered, so nothing is kept. */
  readonly simulate = async ({ action, compact }: SignedRequest): Promise<Answer> => {
    const { channel } = ACTIONS[action];
    const result = await this.ledger.evaluate(channel, 'Apply', [JSON.stringify([compact])]);
    return (JSON.parse(result) as Answer[])[0] ?? 'behind';
  };

  /** Commits an empty batch, which changes nothing but has to be stored. */
  readonly probeDisk = async (): Promise<void> => {
    await this.ledger.submit('admin', 'Apply', ['[]']);
    this.lacksDisk = false;
  };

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
