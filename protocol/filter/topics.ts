import { LIMITS } from '../limits';
import type { Filter } from './syntax';

/** Topics of which every match has at least one, so that no other need be read. */
export function topicsCovering(filter: Filter): string[] | undefined {
  const topic = topicOf(filter);
  if (topic !== undefined) return [topic];
  if (filter.op !== 'and' && filter.op !== 'or') return undefined;
  const covers = filter.of.map(topicsCovering).filter((cover) => cover !== undefined);
  if (filter.op === 'and') return covers.sort((a, b) => a.length - b.length)[0];
  const all = [...new Set(covers.flat())];
  return covers.length === filter.of.length && all.length <= LIMITS.topicsPerFilter
    ? all
    : undefined;
}

/** Whether all that is listed under `topicsCovering` matches, without looking at any asset. */
export function asksOnlyForTopics(filter: Filter): boolean {
  if (filter.op === 'and') return filter.of.length === 0;
  const parts = filter.op === 'or' ? filter.of : [filter];
  return (
    parts.length <= LIMITS.topicsPerFilter && parts.every((part) => topicOf(part) !== undefined)
  );
}

function topicOf(filter: Filter): string | undefined {
  return filter.op === 'is' && filter.field === 'topic' ? filter.value : undefined;
}
