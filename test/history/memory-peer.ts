import { CONTRACTS } from '../../chaincode';
import { byteOrder } from '../../chaincode/runtime/state';
import { type Creator, EMBEDDED_MSP_ID } from '../../network/embedded/identities';
import { createClientIdentity } from '../../network/embedded/stub';
import { byChannel, type Channel } from '../../protocol/channels';

/** All that decides what a transaction does, apart from the state. */
export interface Call {
  channel: Channel;
  name: string;
  argument: string;
  id: string;
  time: string;
  creator: Creator;
}

/** What endorsers must agree on, byte for byte. An empty value deletes its key. */
export interface Effect {
  result: string;
  writes: Record<string, string>;
  event: string | null;
}

export interface PeerHabits {
  /** What its database makes of a value's JSON. */
  handBack?: (json: string) => string;
  totalQueryLimit?: number;
}

/** The four contracts on maps, with no clock or randomness but what a call brings. */
export class MemoryPeer {
  readonly state = byChannel(() => new Map<string, string>());
  private readonly contracts = byChannel(
    (channel) => new CONTRACTS[channel]({ operatorMspId: EMBEDDED_MSP_ID }),
  );

  constructor(private readonly habits: PeerHabits = {}) {}

  async commit(call: Call): Promise<Effect> {
    const effect = await this.simulate(call);
    for (const [key, json] of Object.entries(effect.writes)) {
      if (json === '') this.state[call.channel].delete(key);
      else this.state[call.channel].set(key, json);
    }
    return effect;
  }

  async simulate(call: Call): Promise<Effect> {
    const { handBack = (json: string) => json, totalQueryLimit } = this.habits;
    const state = this.state[call.channel];
    const valueOf = (key: string) => Buffer.from(state.has(key) ? handBack(state.get(key)!) : '');
    const writes: Effect['writes'] = {};
    let event: Effect['event'] = null;
    const stub = {
      getTxID: () => call.id,
      getChannelID: () => call.channel,
      getDateTimestamp: () => new Date(call.time),
      getState: async (key: string) => valueOf(key),
      async *getStateByRange(start: string, end: string) {
        const keys = [...state.keys()]
          .filter((key) => byteOrder(start, key) <= 0 && byteOrder(key, end) < 0)
          .sort(byteOrder);
        for (const key of keys.slice(0, totalQueryLimit)) yield { key, value: valueOf(key) };
      },
      putState: async (key: string, value: Buffer) => void (writes[key] = value.toString()),
      deleteState: async (key: string) => void (writes[key] = ''),
      setEvent: (_name: string, payload: Buffer) => void (event = payload.toString()),
      invokeChaincode: (_chaincode: string, [name, argument]: string[], channel: Channel) =>
        this.simulate({ ...call, channel, name, argument }).then(
          ({ result }) => ({ status: 200, payload: Buffer.from(result) }),
          ({ message }) => ({ status: 500, message }),
        ),
    };
    const ctx = { stub, clientIdentity: createClientIdentity(call.creator) };
    const result: string = await this.contracts[call.channel][call.name](ctx, call.argument);
    return { result, writes, event };
  }
}
