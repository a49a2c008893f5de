import { z } from 'zod';
import { type Action, ACTIONS } from '../../protocol/actions';
import {
  type Answer,
  requestIn,
  Step,
  STEP_CHANNEL,
  type StepName,
  type StepOf,
} from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { parse, parseJson } from '../../protocol/parse';
import { type Refused, refuse, unwrap } from '../../protocol/refusals';
import { readRequest, type SignedRequest } from '../../protocol/request';
import { checkSignaturesAhead, type Proven } from './authenticate';
import type { AnyDefinition, Tx } from './definition';
import { recordReads, runRequest, signerReads } from './run-request';
import type { Ref } from './table';

const Batch = z.array(z.unknown()).max(LIMITS.batchItems, `must be at most ${LIMITS.batchItems}`);

/** Fewer signatures are not worth a wait for the thread pool. */
const FEWEST_AHEAD = 16;

/** Past this, the rest of a batch is deferred. What is left of a message holds any one item. */
const BUDGET_BYTES = LIMITS.messageBytes / 2;

interface Job {
  request?: SignedRequest;
  reads: Ref<unknown>[];
  readsNext?(): Promise<Ref<unknown>[]> | undefined;
  run(proven: Proven): Promise<Answer>;
}

export function readBatch(batchJson: string): unknown[] {
  if (Buffer.byteLength(batchJson) > LIMITS.batchBytes) {
    throw new Error(`A batch may take at most ${LIMITS.batchBytes} bytes`);
  }
  return unwrap(parseJson(Batch, batchJson, 'The batch'));
}

/**
 * Answers each item in turn, in JSON. Later ones see earlier ones, and a bad one harms none of the
 * rest.
 */
export async function applyBatch(
  definition: AnyDefinition,
  items: readonly unknown[],
  tx: Tx,
): Promise<string> {
  const jobs = items.map((item) => jobFor(definition, item, tx));
  const requests = jobs.flatMap((job) => job.request ?? []);
  const signers = requests.flatMap(signerReads);
  // Many signatures are checked while the rest is fetched. The keys of a few can share a later call.
  const isMany = requests.length >= FEWEST_AHEAD;
  if (isMany) await tx.state.load(signers);
  const checking = checkSignaturesAhead(isMany ? requests : [], tx.state);
  await tx.state.load(jobs.flatMap((job) => job.reads));
  const next = await Promise.all(jobs.map(async (job) => (await job.readsNext?.()) ?? []));
  await tx.state.load([...signers, ...next.flat()]);
  const proven = await checking;

  const answers: string[] = [];
  let answerBytes = 0;
  for (const job of jobs) {
    const isFull = answerBytes + tx.state.writtenBytes > BUDGET_BYTES;
    const answer = JSON.stringify(isFull ? 'deferred' : await job.run(proven));
    answerBytes += Buffer.byteLength(answer);
    answers.push(answer);
  }
  return `[${answers.join(',')}]`;
}

function jobFor(definition: AnyDefinition, item: unknown, tx: Tx): Job {
  const signed = requestIn(item);
  if (signed) {
    const request = readRequest(signed.request, tx.network);
    if (!request.ok) return refusedJob(request);
    return requestJob(definition, { ...request.value, found: signed.found }, tx);
  }
  const step = parse(Step, item, 'The step');
  return step.ok ? stepJob(definition, step.value.step, step.value, tx) : refusedJob(step);
}

function requestJob<A extends Action>(
  definition: AnyDefinition,
  request: SignedRequest<A>,
  tx: Tx,
): Job {
  const handler = definition.actions[request.action];
  if (!handler) return wrongChannel(request.action, ACTIONS[request.action].channel);
  return {
    request,
    reads: [...recordReads(request), ...handler.reads(request, tx.network)],
    readsNext: () => handler.readsNext?.(request, tx.state),
    run: (proven) => runRequest(definition, request, handler, tx, proven),
  };
}

function stepJob<S extends StepName>(
  definition: AnyDefinition,
  name: S,
  step: StepOf<S>,
  tx: Tx,
): Job {
  const handler = definition.steps[name];
  if (!handler) return wrongChannel(name, STEP_CHANNEL[name]);
  return { reads: handler.reads(step, tx.network), run: () => handler.decide(step, tx) };
}

function wrongChannel(name: string, channel: string): Job {
  return refusedJob(refuse('invalid_input', `${name} belongs on the ${channel} channel.`));
}

function refusedJob(refused: Refused): Job {
  return { reads: [], run: () => Promise.resolve(refused) };
}
