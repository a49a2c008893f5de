import type { TopicReply } from '../../protocol/http/replies';
import { type Load, useLoad } from './hooks';
import { getAll } from './read';

let known: string[] | undefined;

/** The market's topics. Those from the last time are shown while they are fetched again. */
export function useTopics(): Load<string[]> {
  const load = useLoad('topics', async () => {
    known = (await getAll<TopicReply>('/v1/topics')).map(({ name }) => name);
    return known;
  });
  return { ...load, data: load.data ?? known };
}
