import { type FeedEntry, OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';
import { plural } from '../../protocol/text';
import { entrySummary } from '../browsing/view';
import { CommandError, UsageError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import { openSession } from '../shared/session';
import { note } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import {
  criteriaFrom,
  type CriteriaOptions,
  cursorArgument,
  hasCriteria,
  nameArgument,
} from './criteria';
import { Delivery } from './delivery';
import { type DeliveryOptions, planFrom } from './delivery-plan';

interface FeedOptions extends CriteriaOptions, DeliveryOptions {
  after?: string;
  peek?: boolean;
}

export function feed(options: FeedOptions, name?: string): Promise<void> {
  return name === undefined ? plainFeed(options) : savedFeed(options, nameArgument(name));
}

async function plainFeed(options: FeedOptions): Promise<void> {
  const filter = { ...criteriaFrom(options), after: cursorArgument(options.after) };
  const plan = await planFrom(options);
  const { client } = await openSession(options);

  const { count, cursor } = await new Delivery<FeedEntry>(client, plan, {
    entries: (how) => (plan.follow ? client.follow(filter, how) : client.feed(filter, how)),
    view: entrySummary,
  }).run();
  if (options.json || cursor === undefined || !stdoutIsOpen()) return;
  note(`${count === 0 ? 'Nothing new. ' : ''}To go on from here, add --after ${cursor}`);
}

async function savedFeed(options: FeedOptions, name: string): Promise<void> {
  if (hasCriteria(options)) {
    throw new UsageError(
      'A subscription has its own criteria. Change them with "subscriptions change", or leave out the name.',
    );
  }
  const reading = { after: cursorArgument(options.after), acknowledge: !options.peek };
  if (reading.after !== undefined && reading.acknowledge) {
    throw new UsageError(
      'A subscription goes on from its own cursor. Add --peek to look elsewhere, or skip ahead with "subscriptions ack".',
    );
  }
  const plan = await planFrom(options);
  const { client } = await openSession(options);

  const { count } = await new Delivery<FeedEntry>(client, plan, {
    entries: (how) =>
      client.subscriptions[plan.follow ? 'follow' : 'read'](name, { ...how, ...reading }),
    view: entrySummary,
  })
    .run()
    .catch((error: unknown) => {
      throw withSubscriptionAdvice(error);
    });
  if (options.json || !stdoutIsOpen()) return;
  if (count === 0) note('Nothing new.');
  else note(`${plural(count, 'item')} read, and ${options.peek ? 'not ' : ''}acknowledged.`);
}

/** The usual advice for these failures would not say what they mean for the subscription. */
function withSubscriptionAdvice(error: unknown): unknown {
  const { code, status, data } = describeFailure(error);
  const advised = ({ message }: Error, advice: string): CommandError =>
    new CommandError(code, `${message}\n${advice}`, status, data);
  if (error instanceof RefusalError && error.code === 'scope_missing') {
    return advised(error, 'With --peek nothing is acknowledged, and the scope "read" is enough.');
  }
  if (error instanceof UnreachableError || error instanceof OutcomeUnknownError) {
    return advised(error, 'Nothing is lost: the next run gives all that was not acknowledged.');
  }
  return error;
}
