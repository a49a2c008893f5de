import { computed, signal } from '@preact/signals';
import type { FeedEntry } from '../../protocol/feed';
import { refresh } from '../api/cache';
import { follow } from '../api/follow';
import { myAccount } from '../api/session';

/** What this browser's user has dealt with: every notice up to `through`, and those in `also`. */
interface Dismissed {
  v: 1;
  through: number;
  also: number[];
}

const NONE: Dismissed = { v: 1, through: 0, also: [] };

const received = signal<FeedEntry[]>([]);
const dismissed = signal(NONE);

/** Whether notices have stopped arriving, so that a kill could go unseen. */
export const isCutOff = signal(false);

export const openNotices = computed(() => {
  const { through, also } = dismissed.value;
  return received.value.filter(({ cursor }) => cursor > through && !also.includes(cursor));
});

/** The time of registering tells this account from one of the same name in an earlier market. */
function storageName(): string {
  const { name, createdAt } = myAccount();
  return `dismissed ${name} ${createdAt}`;
}

/** If in doubt, a notice is shown again. */
function readDismissed(): Dismissed {
  try {
    const stored = JSON.parse(localStorage.getItem(storageName()) ?? '') as Partial<Dismissed>;
    return stored.v === 1 ? { ...NONE, ...stored } : NONE;
  } catch {
    return NONE;
  }
}

export function dismiss(notices: readonly FeedEntry[]): void {
  const before = dismissed.peek();
  const also = [...before.also, ...notices.map(({ cursor }) => cursor)];
  const firstOpen =
    openNotices.peek().find(({ cursor }) => !also.includes(cursor))?.cursor ?? Infinity;
  const passed = received.peek().findLast(({ cursor }) => cursor < firstOpen)?.cursor ?? 0;
  const through = Math.max(before.through, passed);
  dismissed.value = { v: 1, through, also: also.filter((cursor) => cursor > through) };
  localStorage.setItem(storageName(), JSON.stringify(dismissed.peek()));
}

/** Follows the caller's notices until the function that this returns is called. */
export function watchNotices(): () => void {
  const reread = (): void => void (dismissed.value = readDismissed());
  reread();
  addEventListener('storage', reread);
  received.value = [];
  const stop = follow(
    '/v1/notices',
    {},
    {
      after: dismissed.peek().through,
      isUrgent: true,
      onEntry(entry) {
        received.value = [...received.peek(), entry];
        if (entry.type === 'killed') void refresh('/v1/wallet', '/v1/licences');
      },
      onLive: (isLive) => (isCutOff.value = !isLive),
      onRefusal: () => (isCutOff.value = true),
    },
  );
  return () => {
    removeEventListener('storage', reread);
    stop();
  };
}
