import type { CriteriaChanges, FeedCriteria, Start } from '../../client';
import { parseFilter } from '../../protocol/filter';
import { ReadingQuery, SubscriptionChanges } from '../../protocol/http/feed-inputs';
import { TypedSubscriptionName } from '../../protocol/subscription';
import { argument } from '../shared/arguments';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { pointAt } from '../terminal/caret';

export interface CriteriaOptions extends GlobalOptions {
  topic?: string[];
  words?: string;
  photographer?: string;
  event?: string;
  filter?: string;
}

/** A flag that was not given is `undefined`, and one that was given empty clears. */
export function changesFrom(options: CriteriaOptions): CriteriaChanges {
  const { shape } = SubscriptionChanges;
  checkFilter(options);
  return {
    topics: argument(shape.topics, options.topic, '--topic'),
    q: argument(shape.q, options.words, '--words'),
    photographer: argument(shape.photographer, options.photographer, '--photographer'),
    event: argument(shape.event, options.event, '--event'),
    filter: argument(shape.filter, options.filter, '--filter'),
  };
}

export function criteriaFrom(options: CriteriaOptions): FeedCriteria {
  const { topics, q, photographer, event, filter } = changesFrom(options);
  return {
    topics,
    q: q ?? undefined,
    photographer: photographer ?? undefined,
    event: event ?? undefined,
    filter: filter ?? undefined,
  };
}

export function hasCriteria({
  topic,
  words,
  photographer,
  event,
  filter,
}: CriteriaOptions): boolean {
  return (topic ?? words ?? photographer ?? event ?? filter) !== undefined;
}

export function nameArgument(given: string): string {
  return argument(TypedSubscriptionName, given, 'NAME');
}

export function cursorArgument(given: string | undefined, name = '--after'): Start['after'] {
  return argument(ReadingQuery.shape.after, given, name);
}

function checkFilter({ filter = '', json }: CriteriaOptions): void {
  const parsed = parseFilter(filter);
  if (parsed.ok) return;
  const { code, detail, data } = parsed.refusal;
  const lines = json ? [detail] : [detail, ...pointAt(filter, Number(data?.position))];
  throw new CommandError(code, lines.join('\n'), EXIT.usage, data);
}
