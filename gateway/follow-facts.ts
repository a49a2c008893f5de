import type { Ledger } from '../network/ledger';
import type { Fact, FactsEvent } from '../protocol/batch';
import type { Channel } from '../protocol/channels';
import type { Background } from '../support/background';

const RESUME_MS = 1000;
/** A stream never ends well, so it counts as working once it has stayed open this long. */
const STEADY_MS = 5000;

interface Follower {
  /** Called whenever the stream has been opened, since facts from before then are not repeated. */
  resume(): void;
  observe(facts: readonly Fact[]): void;
}

/** The gateway's one event stream of a channel. Events only shorten waits: queries hold the truth. */
export function followFacts(
  ledger: Ledger,
  background: Background,
  channel: Channel,
  follower: Follower,
): void {
  const job = `following ${channel}`;
  background.repeat(job, RESUME_MS, async () => {
    const events = ledger.events(channel, 'next', background.signal);
    await ledger.catchUp(channel);
    follower.resume();
    const steady = setTimeout(() => background.failures.succeeded(job), STEADY_MS).unref();
    try {
      for await (const { payload } of events) {
        follower.observe((JSON.parse(payload) as FactsEvent).facts);
      }
    } finally {
      clearTimeout(steady);
    }
  });
}
