import type { Request } from 'express';
import type { BatchAnswers } from '../../protocol/http/replies';
import { trackingOutcome } from '../commit/tracking-outcome';
import { noteProblem } from '../http/problem';
import { ok, type Reply } from '../http/route';
import type { Services } from '../services';

/**
 * Runs writes side by side, so that they reach the ledger together and share its transactions. Each
 * succeeds or fails alone.
 */
export async function answerEach<Item>(
  { services, req }: { services: Services; req: Request },
  items: readonly Item[],
  run: (services: Services, item: Item, index: number) => Promise<Reply<unknown>>,
): Promise<Reply<BatchAnswers>> {
  const answers = items.map((item, index) =>
    trackingOutcome(services, (tracked) => run(tracked, item, index)).catch((error: unknown) => {
      const problem = noteProblem(error, req);
      return { status: problem.status, body: problem };
    }),
  );
  return ok({ answers: await Promise.all(answers) });
}
