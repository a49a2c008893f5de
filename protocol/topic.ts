import { z } from 'zod';
import { LIMITS } from './limits';
import { type Refused, refuse } from './refusals';
import { canonical, quoted } from './text';

export const INITIAL_TOPICS: readonly string[] = [
  'animal',
  'entertainment',
  'human',
  'nature',
  'politics',
  'religion',
  'sport',
  'weather',
];

export function canonicalTopic(topic: string): string {
  return topic
    .split('/')
    .map((part) => canonical(part).replace(/\s+/g, ' '))
    .join('/');
}

const TOPIC_PART = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u;

export const Topic = z
  .string()
  .refine(
    (topic) => {
      const parts = topic.split('/');
      return (
        topic.length <= LIMITS.topicLength &&
        parts.length <= LIMITS.topicDepth &&
        parts.every((part) => TOPIC_PART.test(part))
      );
    },
    {
      error: `must be a topic such as sport or sport/football: letters, digits, spaces and . _ -, at most ${LIMITS.topicLength} characters and ${LIMITS.topicDepth} levels`,
      abort: true,
    },
  )
  .refine((topic) => topic === canonicalTopic(topic), 'must be in lower case and form NFKC');

export const TypedTopic = z.string().overwrite(canonicalTopic).pipe(Topic);

/** Topics as people give them, repeated or comma-separated, in their canonical spelling. */
export function topicList(given: string | readonly string[]): string[] {
  const topics = [given].flat().flatMap((entry) => entry.split(',').map(canonicalTopic));
  return [...new Set(topics)].filter((topic) => topic !== '');
}

/** `sport/football` gives `sport` and `sport/football`. */
export function withAncestors(topics: readonly string[]): string[] {
  const lineage = topics.flatMap((topic) =>
    topic.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/')),
  );
  return [...new Set(lineage)];
}

const LISTED_TOPICS_LENGTH = 600;

export function checkTopics(
  wanted: readonly string[],
  known: readonly string[],
): Refused | undefined {
  const unknown = wanted.find((topic) => !known.includes(topic));
  if (unknown === undefined) return undefined;
  const all = known.join(', ');
  const listed =
    all.length <= LISTED_TOPICS_LENGTH
      ? all
      : `${all.slice(0, all.lastIndexOf(', ', LISTED_TOPICS_LENGTH))} and more (GET /v1/topics)`;
  return refuse('unknown_topic', `There is no topic ${quoted(unknown)}. Choose from: ${listed}.`);
}
