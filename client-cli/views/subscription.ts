import type { CountedSubscription, Subscription } from '../../client';
import { oneLine } from '../terminal/safe-text';
import { number } from './units';

export function criteriaSummary({ topics, q, photographer, filter }: Subscription): string {
  const parts = [
    topics.length > 0 && `topic ${topics.join(' or ')}`,
    q && `words ${q}`,
    photographer && `by ${photographer}`,
    filter && `filter ${filter}`,
  ];
  return oneLine(parts.filter(Boolean).join(' · ')) || 'everything';
}

export function unreadCount({ unread, unreadIsExact }: CountedSubscription): string {
  return number(unread) + (unreadIsExact ? '' : '+');
}
