import { type Creator, EMBEDDED_MSP_ID } from '../../network/embedded/identities';
import type { Ledger } from '../../network/ledger';
import { MarketReader } from '../../network/market';
import { type Action, ACTIONS, type InputOf, type Results } from '../../protocol/actions';
import { type Answer, type BatchItem, type Step, STEP_CHANNEL } from '../../protocol/batch';
import { type Channel, CHANNELS, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { sha256Hex, shortId } from '../../protocol/hashing';
import type { RefusalCode } from '../../protocol/refusals';
import { fingerprint, signRequest } from '../../protocol/request';
import { keyFromSeed } from '../../protocol/signing';
import { asSent, codeOf, type Signer, valueOf } from '../conformance/market';
import type { Call, Effect, MemoryPeer } from './memory-peer';

export type Recorded = Call & Effect;

const START_MS = Date.UTC(2030, 0, 1);

/** The same label always gives the same key. */
export const signer = (name: string, label = 'first'): Signer => ({
  name,
  key: keyFromSeed(Buffer.from(sha256Hex(`${name} ${label}`), 'hex')),
});

/** Writes down each transaction. Its clock and ids count up, so a script always gives the same ones. */
export class Recorder {
  readonly transactions: Recorded[] = [];
  readonly network = shortId('network', 'recorded');
  readonly admin = signer('admin');
  readonly operator = this.as('admin');
  readonly reader = new MarketReader(this.operator);
  private nowMs = START_MS;
  private requests = 0;

  constructor(private readonly peer: MemoryPeer) {}

  async init(): Promise<void> {
    const genesis = {
      network: this.network,
      names: DEFAULT_CHANNEL_NAMES,
      submitters: [EMBEDDED_MSP_ID],
      adminKey: this.admin.key.publicKey,
    };
    for (const channel of CHANNELS) {
      await this.operator.submit(channel, 'Init', [JSON.stringify(genesis)]);
    }
  }

  wait(ms: number): void {
    this.nowMs += ms;
  }

  fromNow(ms: number): string {
    return new Date(this.nowMs + ms).toISOString();
  }

  sign<A extends Action>(by: Signer, action: A, input: InputOf<A>): string {
    const envelope = { network: this.network, account: by.name, id: `r${++this.requests}` };
    const what = { action, input, fingerprint: fingerprint(action, input) };
    return signRequest({ ...envelope, expiresAt: this.fromNow(60_000), ...what }, by.key).compact;
  }

  async apply(channel: Channel, ...items: BatchItem[]): Promise<Answer[]> {
    const sent = asSent(items, this.network);
    const { result } = await this.as('client').submit(channel, 'Apply', [JSON.stringify(sent)]);
    return JSON.parse(result);
  }

  /** A request that must be accepted. */
  async act<A extends Action>(by: Signer, action: A, input: InputOf<A>): Promise<Results[A]> {
    const [answer] = await this.apply(ACTIONS[action].channel, this.sign(by, action, input));
    return valueOf(answer);
  }

  /** A request that must be refused with this code. */
  async refuse<A extends Action>(code: RefusalCode, by: Signer, action: A, input: InputOf<A>) {
    const [answer] = await this.apply(ACTIONS[action].channel, this.sign(by, action, input));
    expect([action, codeOf(answer)]).toEqual([action, code]);
  }

  async step(step: Step): Promise<void> {
    valueOf((await this.apply(STEP_CHANNEL[step.step], step))[0]);
  }

  private as(creator: Creator): Ledger {
    const callOf = (channel: Channel, name: string, [argument]: readonly string[]): Call => {
      const id = sha256Hex(`transaction ${this.transactions.length}`);
      return { channel, name, argument, id, time: this.fromNow(0), creator };
    };
    const ledger: Pick<Ledger, 'evaluate' | 'submit' | 'catchUp'> = {
      evaluate: async (...called) => (await this.peer.simulate(callOf(...called))).result,
      submit: async (...called) => {
        this.wait(1000);
        const call = callOf(...called);
        const effect = await this.peer.commit(call);
        const block = this.transactions.push({ ...call, ...effect });
        return { result: effect.result, transaction: call.id, block };
      },
      catchUp: async () => undefined,
    };
    return ledger as Ledger;
  }
}
