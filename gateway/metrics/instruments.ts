import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
const ITEMS = [1, 2, 5, 10, 20, 50, 100, 200];

/** Its observers cannot be stopped, so all the gateways in a process share them. */
const processRegistry = new Registry();
collectDefaultMetrics({ register: processRegistry });

/** Every label takes its values from a fixed list. None is ever text that a caller chose. */
export class Instruments {
  private readonly registry = new Registry();

  readonly requests = new Counter(
    this.named(
      'http_requests_total',
      'Requests that have ended; status is none if the client left first',
      'method',
      'route',
      'status',
    ),
  );
  readonly requestSeconds = new Histogram({
    ...this.named(
      'http_request_duration_seconds',
      'Until the end of the reply, without streams and long polls',
      'method',
      'route',
    ),
    buckets: SECONDS,
  });
  readonly refusals = new Counter(this.named('refusals_total', 'Problems sent', 'code'));
  readonly commits = new Counter(
    this.named(
      'commits_total',
      'Transactions: committed, conflict, rejected, unavailable or unknown',
      'channel',
      'outcome',
    ),
  );
  readonly commitSeconds = new Histogram({
    ...this.named('commit_duration_seconds', 'From submission to any outcome', 'channel'),
    buckets: SECONDS,
  });
  readonly batchItems = new Histogram({
    ...this.named('batch_items', 'Requests and steps in a committed transaction', 'channel'),
    buckets: ITEMS,
  });

  readonly connections = new Gauge(this.named('connections', 'Open connections'));
  readonly liveReaders = new Gauge(this.named('live_readers', 'Open streams and long polls'));
  readonly uploads = new Gauge(this.named('uploads_in_flight', 'Uploads under way'));
  readonly feedHead = new Gauge(this.named('feed_head', "The feed's latest cursor"));
  readonly relayLag = new Gauge(
    this.named('relay_lag', 'Mints and kills that have yet to reach trades', 'relay'),
  );
  readonly channelUp = new Gauge(this.named('channel_up', '1 if it answers reads', 'channel'));
  readonly storeState = new Gauge(
    this.named('store_state', '1 for the state that a store is in', 'role', 'state'),
  );
  readonly info = new Gauge(this.named('info', 'Always 1', 'version', 'ledger'));

  text(): Promise<string> {
    return Registry.merge([this.registry, processRegistry]).metrics();
  }

  private named<Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): { name: string; help: string; labelNames: Label[]; registers: Registry[] } {
    return { name: `hyperpubsub_${name}`, help, labelNames, registers: [this.registry] };
  }
}
