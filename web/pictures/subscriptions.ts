import type { CountedSubscription, SavedCriteria } from '../../protocol/subscription';
import { number } from '../ui/format';

export const subscriptionAddress = (name: string): string =>
  `/subscriptions/${encodeURIComponent(name)}`;
export const subscriptionPath = (name: string): string => `/v1${subscriptionAddress(name)}`;

export function unreadCount({ unread, unreadIsExact }: CountedSubscription): string {
  return `${number(unread)}${unreadIsExact ? '' : '+'}`;
}

export function describeCriteria({
  topics,
  q,
  photographer,
  event,
  filter,
}: SavedCriteria): string {
  const parts = [
    topics.length > 0 && `in ${topics.join(' or ')}`,
    photographer && `by ${photographer}`,
    event && `from ${event}`,
    q && `with the words ${q}`,
    filter && `where ${filter}`,
  ].filter(Boolean);
  return ['Everything', ...parts].join(' ');
}
