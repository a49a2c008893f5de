import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { FIRST_ADMIN } from '../../protocol/account';
import { ReasonBody, ReviewParams } from '../../protocol/http/desk-inputs';
import { writeWholeFile } from '../../support/durable-file';
import { assetSummary } from '../browsing/view';
import { argument, idArgument, optional } from '../shared/arguments';
import { type GlobalOptions } from '../shared/flags';
import { openSession, sendOnce } from '../shared/session';
import { note, print, printEach, printResult } from '../terminal/output';
import { reviewSummary } from './view';

type Reasoned = GlobalOptions & { reason?: string };

const { reason: Reason } = ReasonBody.shape;
const numberOf = (given: string): number => argument(ReviewParams.shape.id, given, 'NUMBER');

export async function report(options: Reasoned, given: string): Promise<void> {
  const [id, reason] = [idArgument(given), argument(Reason, options.reason, '--reason')];
  const session = await openSession(options);
  const review = await sendOnce(session, ['report', id, reason], (request) =>
    session.client.reviews.report(id, reason, request),
  );
  printResult(options, review, ...reviewSummary(review), 'To see how it ends: hyperpubsub reviews');
}

export async function list(options: GlobalOptions & { all?: boolean }): Promise<void> {
  const { client } = await openSession(options);
  const status = client.name === FIRST_ADMIN && !options.all ? 'open' : 'all';
  const count = await printEach(options, client.reviews.list({ status }), reviewSummary);
  if (count === 0 && !options.json)
    note(`There are no ${status === 'open' ? 'open ' : ''}reviews.`);
}

export async function show(
  options: GlobalOptions & { output?: string },
  given: string,
): Promise<void> {
  const id = numberOf(given);
  const { client } = await openSession(options);
  const review = await client.reviews.get(id);
  const { held, resembles } = review;
  const previews: string[] = [];
  const sides = resembles ? (['asset', 'resembles'] as const) : (['asset'] as const);
  for (const side of options.output === undefined ? [] : sides) {
    const jpeg = await client.reviews.preview(id, side);
    await mkdir(options.output ?? '', { recursive: true });
    const path = join(options.output ?? '', `review-${id}-${side}.jpg`);
    await writeWholeFile(path, (file) => file.writeFile(jpeg), { overwrite: true });
    previews.push(path);
  }
  printResult(options, { ...review, previews }, ...reviewSummary(review));
  if (options.json) return;
  print(...assetSummary(held ?? (await client.asset(review.asset))));
  if (resembles) print(...assetSummary(await client.asset(resembles.asset), 'It resembles '));
  print(...previews.map((path) => `Saved ${path}`));
}

export async function allow(options: Reasoned, given: string): Promise<void> {
  const [id, reason] = [numberOf(given), optional(Reason, options.reason, '--reason')];
  const review = await (await openSession(options)).client.reviews.allow(id, { reason });
  printResult(options, review, ...reviewSummary(review));
}

export async function refuse(options: Reasoned, given: string): Promise<void> {
  const [id, reason] = [numberOf(given), argument(Reason, options.reason, '--reason')];
  const review = await (await openSession(options)).client.reviews.refuse(id, reason);
  printResult(options, review, ...reviewSummary(review));
}
