import type { Asset } from '../protocol/asset';
import { inBatches } from '../protocol/batching';
import { changeIntent } from '../protocol/change-intent';
import { shortId } from '../protocol/hashing';
import { AssetChange } from '../protocol/http/desk-inputs';
import type { BatchAnswers, Problem } from '../protocol/http/replies';
import { RefusalError } from '../protocol/refusals';
import { newRequestId } from '../protocol/request';
import { checked, type Connection, jsonPost } from './connection';
import { readReply, TransportError } from './exchange';
import type { WriteOptions } from './options';
import { failureIn } from './problems';

/** The asset as the change left it, or why that one was refused. */
export type ChangeResult = { id: string; asset: Asset } | { id: string; refusal: RefusalError };

/** More than a signature, and all else that surrounds a request's input. */
const ENVELOPE_BYTES = 900;

export async function* changeMany(
  connection: Connection,
  changes: readonly AssetChange[],
  isAdmin: boolean,
  { requestId = newRequestId() }: WriteOptions,
): AsyncGenerator<ChangeResult, void> {
  const requests = changes.map((change, index) => ({
    asked: changeIntent(checked(AssetChange, change, `The change of ${change.asset}`), isAdmin),
    id: shortId('change', requestId, String(index)),
  }));
  const signedBytes = ({ asked }: (typeof requests)[number]): number =>
    ENVELOPE_BYTES + (Buffer.byteLength(JSON.stringify(asked.input)) * 4) / 3;

  for (const batch of inBatches(requests, signedBytes)) {
    yield* await connection.gateways.call({
      requestId,
      request: (market) =>
        jsonPost('/v1/batches', {
          requests: batch.map(({ asked, id }) => connection.sign(asked, id, market)),
        }),
      async read(reply) {
        const { answers } = await readReply<BatchAnswers>(reply);
        return batch.map(({ asked }, at) => resultOf(asked.input.asset, answers[at]));
      },
    });
  }
}

/** @throws what another try could mend. The batch then goes again, and repeats get their answers. */
function resultOf(id: string, answer: BatchAnswers['answers'][number] | undefined): ChangeResult {
  const { status = 500, body = {} } = answer ?? {};
  if (status < 300) return { id, asset: body as Asset };
  const problem = body as Partial<Problem>;
  const failure = failureIn(problem, status, Number(problem.retryAfter));
  if (failure instanceof RefusalError) return { id, refusal: failure };
  // Even after `unavailable`, others in the batch may have taken effect.
  throw new TransportError('lost', failure.message, true);
}
