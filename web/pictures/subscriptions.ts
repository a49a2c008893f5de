import { signal } from '@preact/signals';
import type { CountedSubscription, SavedCriteria } from '../../protocol/subscription';
import { getAll } from '../api/read';
import { messageOf } from '../api/refusal';
import { number } from '../ui/format';

export const subscriptions = signal<{ list?: CountedSubscription[]; error?: string }>({});

let latestAsked = 0;

export async function refreshSubscriptions(): Promise<void> {
  const asked = ++latestAsked;
  const next = await getAll<CountedSubscription>('/v1/subscriptions').then(
    (list) => ({ list }),
    (error: unknown) => ({ list: subscriptions.peek().list, error: messageOf(error) }),
  );
  if (asked === latestAsked) subscriptions.value = next;
}

export const subscriptionAddress = (name: string): string =>
  `/subscriptions/${encodeURIComponent(name)}`;
export const subscriptionPath = (name: string): string => `/v1${subscriptionAddress(name)}`;

export function unreadCount({ unread, unreadIsExact }: CountedSubscription): string {
  return `${number(unread)}${unreadIsExact ? '' : '+'}`;
}

export function describeCriteria({ topics, q, photographer, filter }: SavedCriteria): string {
  const parts = [
    topics.length > 0 && `in ${topics.join(' or ')}`,
    photographer && `by ${photographer}`,
    q && `with the words ${q}`,
    filter && `where ${filter}`,
  ].filter(Boolean);
  return ['Everything', ...parts].join(' ');
}
