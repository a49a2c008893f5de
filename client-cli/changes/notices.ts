import type { Client, Notice } from '../../client';
import { cursorArgument } from '../feeds/criteria';
import { Delivery } from '../feeds/delivery';
import { type DeliveryOptions, planFrom } from '../feeds/delivery-plan';
import { reviewSummary } from '../rights/view';
import { openSession } from '../shared/session';
import { type Line, note, print } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { adminNotice, correctionNotice, killNotice } from './view';

/** A look-alike has no cursor, so one that was decided is shown for this long. */
const RECENT_MS = 7 * 86_400_000;

export async function notices(options: DeliveryOptions & { after: string }): Promise<void> {
  const start = { after: cursorArgument(options.after) };
  const plan = await planFrom(options);
  const { client } = await openSession(options);

  const killed: string[] = [];
  const { count, cursor } = await new Delivery<Notice>(client, plan, {
    entries: (how) => (plan.follow ? client.followNotices(start, how) : client.notices(start, how)),
    view(notice) {
      if (notice.type === 'killed') killed.push(notice.asset.id);
      return noticeLines(client, notice);
    },
  }).run();
  if (options.json || cursor === undefined || !stdoutIsOpen()) return;
  for await (const review of client.reviews.list()) {
    const isRecent =
      Date.now() - Date.parse(review.decidedAt ?? new Date().toISOString()) < RECENT_MS;
    if (isRecent && review.type === 'look_alike' && review.photographer === client.name)
      print(...reviewSummary(review));
  }
  // Said again at the end, where later notices cannot push it off the screen.
  if (killed.length > 0)
    print({ text: `KILLED, DO NOT USE: ${killed.join(', ')}`, style: 'alarm' });
  note(`${count === 0 ? 'No notices. ' : ''}To go on from here, add --after ${cursor}`);
}

async function noticeLines(client: Client, notice: Notice): Promise<Line[]> {
  if (notice.asset.photographer === client.name) return adminNotice(notice);
  if (notice.type === 'killed') return killNotice(notice);
  const { id, version } = notice.asset;
  // Failing to fetch the earlier version must never keep a later kill from being shown.
  const before = await client.asset(id, { version: version - 1 }).catch(() => undefined);
  return correctionNotice(notice, before);
}
