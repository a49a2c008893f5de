import type { IncomingMessage } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import type { Health } from '../protocol/http/replies';
import { RefusalError } from '../protocol/refusals';
import { DamagedDownloadError, OutcomeUnknownError, UnreachableError } from './errors';
import { exchange, TransportError, type HttpRequest, readJson, readReply } from './exchange';
import type { TlsOptions } from './options';
import { failureOf, isNoAnswer, RateLimited } from './problems';
import { stalled, StallWatch } from './stall-watch';

/** One pause before each further round of the gateways. */
const PAUSES_MS = [200, 1000];
const MAX_RATE_LIMIT_WAIT_MS = 15_000;
const HEALTH: HttpRequest = { method: 'GET', path: '/health' };
const LIVENESS: HttpRequest = { method: 'GET', path: '/health/live' };
const HEALTH_TIMEOUT_MS = 5000;
const HEALTH_LIFETIME_MS = 60_000;

/** What a signature must agree with. */
export interface Market {
  network: string;
  /** A time this far ahead on the gateway's clock, which ours may not match. */
  timeIn(ms: number): string;
}

export interface Call<T> {
  /** Runs before each attempt, for a request that depends on what this very gateway has. */
  ask?: { request(market: Market): HttpRequest | undefined; read(reply: IncomingMessage): void };
  /** Runs for each attempt, so signatures are fresh and streams start over. */
  request(market: Market): HttpRequest;
  read(reply: IncomingMessage, gateway: string): Promise<T>;
  /** What `read` gives goes on using the reply, and closes it. */
  keepsReply?: boolean;
  /** Given for a call that can change the ledger, and only then. */
  requestId?: string;
  silenceMs?: number;
  signal?: AbortSignal | undefined;
}

type Retryable = TransportError | RefusalError;

/** The gateways of one market, tried in order from the last that answered. */
export class Gateways {
  private urls: string[];
  private readonly markets = new Map<string, Market & { seenAt: number }>();

  constructor(
    urls: readonly string[],
    readonly silenceMs: number,
    private network?: string,
    private readonly tls?: TlsOptions,
  ) {
    if (urls.length === 0) throw new RefusalError('invalid_input', 'Give at least one gateway.');
    this.urls = [...new Set(urls.map(gatewayUrl))];
  }

  async call<T>(call: Call<T>): Promise<T> {
    const isWrite = call.requestId !== undefined;
    const failures = new Map<string, Retryable>();
    let mayHaveArrived = false;

    for (let round = 0; ; round++) {
      for (const url of this.urls) {
        let sent = false;
        // Later rounds wait for the full timeout, so gateways that are merely slow fail no call.
        const watch = round === 0 || call.keepsReply ? this.watch(url, call.signal) : undefined;
        try {
          const market = await this.marketAt(url, watch?.signal ?? call.signal);
          sent = true;
          const value = await this.attempt(url, market, call, watch);
          if (!call.keepsReply) watch?.stop();
          this.prefer(url);
          return value;
        } catch (caught) {
          watch?.stop();
          call.signal?.throwIfAborted();
          const error =
            watch?.hasFired && caught instanceof TransportError ? stalled(caught) : caught;
          if (!isRetryable(error) && !(mayHaveArrived && isNoAnswer(error))) throw error;
          if (sent && isWrite && (isFault(error, 'lost') || isFault(error, 'silent'))) {
            mayHaveArrived = true;
          }
          failures.set(url, error);
          if (!(error instanceof RateLimited)) this.markets.delete(url);
        }
      }
      const waitMs = waitBeforeRetry(round, [...failures.values()], mayHaveArrived);
      if (waitMs === undefined) throw giveUp(failures, mayHaveArrived ? call.requestId : undefined);
      await pause(waitMs, undefined, { signal: call.signal });
    }
  }

  /** Sends a gateway that failed in mid-stream to the back of the queue. */
  avoid(url: string): void {
    this.urls = [...this.urls.filter((other) => other !== url), url];
    this.markets.delete(url);
  }

  /** The market's id and the gateway that last answered. None is asked if the id is known. */
  async address(): Promise<{ network: string; baseUrl: string }> {
    const network =
      this.network ?? (await this.call({ request: () => HEALTH, read: readReply<Health> })).network;
    return { network, baseUrl: this.urls[0] ?? '' };
  }

  /** With one gateway there is nowhere else to go. */
  private watch(url: string, callers?: AbortSignal): StallWatch | undefined {
    const others = this.urls.filter((other) => other !== url);
    if (others.length === 0) return undefined;
    const probe = async (asked: string, signal: AbortSignal): Promise<void> => {
      await readJson(await exchange(asked, LIVENESS, this.silenceMs, signal, this.tls));
    };
    return new StallWatch(url, others, probe, callers);
  }

  private async attempt<T>(
    url: string,
    market: Market,
    call: Call<T>,
    watch?: StallWatch,
  ): Promise<T> {
    const silenceMs = call.silenceMs ?? this.silenceMs;
    const send = (request: HttpRequest): Promise<IncomingMessage> =>
      exchange(url, request, silenceMs, watch?.signal ?? call.signal, this.tls);
    const question = call.ask?.request(market);
    if (question) call.ask?.read((await send(question)).resume());
    const reply = await send(watch?.sending(call.request(market)) ?? call.request(market));
    watch?.receiving(reply);
    let isKept = false;
    try {
      if (!succeeded(reply)) throw await failureOf(reply);
      const value = await call.read(reply, url);
      isKept = call.keepsReply ?? false;
      return value;
    } finally {
      if (!isKept && !reply.readableEnded) reply.destroy();
    }
  }

  private async marketAt(url: string, signal?: AbortSignal): Promise<Market> {
    const known = this.markets.get(url);
    if (known && Math.abs(Date.now() - known.seenAt) < HEALTH_LIFETIME_MS) return known;

    const silenceMs = Math.min(HEALTH_TIMEOUT_MS, this.silenceMs);
    const reply = await exchange(url, HEALTH, silenceMs, signal, this.tls);
    if (!succeeded(reply)) {
      const failure = await failureOf(reply);
      throw isRetryable(failure) ? failure : notAGateway();
    }
    const { network, time = '' }: Partial<Health> = (await readJson(reply)) ?? {};
    const seenAt = Date.now();
    const skewMs = Date.parse(time) - seenAt;
    if (typeof network !== 'string' || Number.isNaN(skewMs)) throw notAGateway();

    // Request ids count on one ledger only, so failing over to another could do a thing twice.
    this.network ??= network;
    if (network !== this.network) throw new OtherMarket(url, network, this.network);

    const timeIn = (ms: number): string => new Date(Date.now() + skewMs + ms).toISOString();
    const market = { network, timeIn, seenAt };
    this.markets.set(url, market);
    return market;
  }

  private prefer(url: string): void {
    const index = this.urls.indexOf(url);
    this.urls = [...this.urls.slice(index), ...this.urls.slice(0, index)];
  }
}

class OtherMarket extends RefusalError {
  constructor(url: string, found: string, wanted: string) {
    super(
      'wrong_network',
      `${url} serves the market ${found}, and this key belongs to ${wanted}. Use a gateway of that market, or register or log in on this one.`,
    );
  }
}

export function gatewayUrl(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash || url.username) {
    const detail = `A gateway is a URL such as http://127.0.0.1:8080, not ${JSON.stringify(given)}.`;
    throw new RefusalError('invalid_input', detail);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function succeeded({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

function notAGateway(): TransportError {
  return new TransportError('absent', 'it is not a HyperPubSub gateway');
}

/** Whether another gateway, or another try, could do better. */
function isRetryable(error: unknown): error is Retryable {
  return error instanceof TransportError || error instanceof RateLimited || isMismatch(error);
}

/** Final only if every gateway says so: one may be the wrong one, or behind the others. */
function isMismatch(error: unknown): boolean {
  return (
    error instanceof OtherMarket || (error instanceof RefusalError && error.code === 'cursor_ahead')
  );
}

function isFault(failure: Retryable, kind: TransportError['kind']): boolean {
  return failure instanceof TransportError && failure.kind === kind;
}

/** `undefined` when another round is not worth the wait. */
function waitBeforeRetry(
  round: number,
  failures: Retryable[],
  mayHaveArrived: boolean,
): number | undefined {
  const pauseMs = PAUSES_MS[round];
  if (pauseMs === undefined) return undefined;
  const limitMs = Math.min(
    ...failures.map((failure) => (failure instanceof RateLimited ? failure.waitMs : Infinity)),
  );
  if (limitMs <= MAX_RATE_LIMIT_WAIT_MS) return Math.max(limitMs, pauseMs);
  const passing = failures.some((failure) => isFault(failure, 'busy') || isFault(failure, 'lost'));
  return passing || mayHaveArrived ? pauseMs : undefined;
}

function giveUp(failures: Map<string, Retryable>, unansweredId: string | undefined): Error {
  const reasons = [...failures].map(([url, { message }]) => `\n  ${url}: ${message}`).join('');
  if (unansweredId !== undefined) {
    const message = `The request was sent, but its outcome is unknown.${reasons}`;
    return new OutcomeUnknownError(message, unansweredId);
  }
  const all = [...failures.values()];
  if (all.some((failure) => isFault(failure, 'damaged'))) {
    return new DamagedDownloadError(`The download was damaged, so nothing was saved.${reasons}`);
  }
  const refusal =
    all.find((failure) => failure instanceof RateLimited) ??
    (all.every(isMismatch) ? all[0] : undefined);
  const answered = all.map((failure) => !(failure instanceof TransportError) || failure.isAnswer);
  const what = answered.includes(true) ? 'serve this' : 'be reached';
  return (
    refusal ?? new UnreachableError(`No gateway could ${what}.${reasons}`, answered.every(Boolean))
  );
}
