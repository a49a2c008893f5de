import type { RequestHandler } from 'express';
import { type Ledger, LedgerError } from '../../network/ledger';
import type { RefusalCode } from '../../protocol/refusals';
import type { Instruments } from './instruments';

const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']);

const secondsSince = (startedAt: number): number => (performance.now() - startedAt) / 1000;

/** What this gateway has done. prom-client loads with the first thing to count, not at the start. */
export class Metrics {
  private loaded: Promise<Instruments> | undefined;

  constructor(readonly openConnections: () => number = () => 0) {}

  instruments(): Promise<Instruments> {
    return (this.loaded ??= import('./instruments.js').then((module) => new module.Instruments()));
  }

  countRefusal(code: RefusalCode): void {
    this.record(({ refusals }) => refusals.inc({ code }));
  }

  countRequests(): RequestHandler {
    return (req, res, next) => {
      const startedAt = performance.now();
      res.once('close', () => {
        const seconds = secondsSince(startedAt);
        const method = METHODS.has(req.method) ? req.method : 'other';
        const route = (req.route as { path?: string } | undefined)?.path ?? 'other';
        const status = res.headersSent ? res.statusCode : 'none';
        const { code, isLive } = res.locals as { code?: RefusalCode; isLive?: true };
        if (code) this.countRefusal(code);
        this.record(({ requests, requestSeconds }) => {
          requests.inc({ method, route, status });
          if (!isLive) requestSeconds.observe({ method, route }, seconds);
        });
      });
      next();
    };
  }

  /** The same ledger, for a caller that submits only batches, each of which is counted. */
  countCommits(ledger: Ledger): Ledger {
    return {
      evaluate: ledger.evaluate.bind(ledger),
      catchUp: ledger.catchUp.bind(ledger),
      events: ledger.events.bind(ledger),
      close: ledger.close.bind(ledger),
      submit: async (...call) => {
        const [channel, , [batch = '[]']] = call;
        const startedAt = performance.now();
        let outcome = 'committed';
        try {
          return await ledger.submit(...call);
        } catch (error) {
          outcome = error instanceof LedgerError ? error.failure : 'unknown';
          throw error;
        } finally {
          const seconds = secondsSince(startedAt);
          this.record(({ commits, commitSeconds, batchItems }) => {
            commits.inc({ channel, outcome });
            commitSeconds.observe({ channel }, seconds);
            if (outcome !== 'committed') return;
            batchItems.observe({ channel }, (JSON.parse(batch) as unknown[]).length);
          });
        }
      },
    };
  }

  /** Counting must never fail what is counted. If the library cannot load, a scrape says so. */
  private record(observe: (instruments: Instruments) => void): void {
    this.instruments()
      .then(observe)
      .catch(() => undefined);
  }
}
