import { z } from 'zod';
import type { Client, Notice } from '../../client';
import { readRecord, replaceRecord } from '../../client/records';
import { labelledHash } from '../../protocol/hashing';
import { Count } from '../../protocol/scalars';
import { cursorArgument } from '../feeds/criteria';
import { Delivery } from '../feeds/delivery';
import { type DeliveryOptions, type DeliveryPlan, planFrom } from '../feeds/delivery-plan';
import { reviewSummary } from '../rights/view';
import { homePath } from '../shared/home';
import { openSession, type Session } from '../shared/session';
import { type Line, note, print } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { adminNotice, correctionNotice, killNotice } from './view';

/** A look-alike has no cursor, so one that was decided is shown for this long. */
const RECENT_MS = 7 * 86_400_000;

const SavedPlace = z.object({ cursor: Count });

/** Each program has its own, so that one cannot use up the notices of another. */
function placeFile({ owner }: Session, { program, format }: DeliveryPlan): string {
  const reader = [owner, program?.command, program?.args, format];
  return homePath('notices', `${labelledHash('notices', reader)}.json`);
}

export async function notices(options: DeliveryOptions & { after?: string }): Promise<void> {
  const given = cursorArgument(options.after);
  const plan = await planFrom(options);
  const session = await openSession(options);
  const { client } = session;
  const path = plan.follow || plan.program ? placeFile(session, plan) : undefined;
  let saved = path === undefined ? undefined : (await readRecord(path, SavedPlace))?.cursor;
  const start = { after: typeof given === 'number' ? given : (saved ?? given) };

  const killed: string[] = [];
  const { count, cursor } = await new Delivery<Notice>(client, plan, {
    entries: (how) => (plan.follow ? client.followNotices(start, how) : client.notices(start, how)),
    async keepPlace(reached) {
      if (path === undefined || reached === saved) return;
      await replaceRecord(path, { cursor: reached });
      saved = reached;
    },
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
  const next = path
    ? 'The same command goes on from here.'
    : `To go on from here, add --after ${cursor}`;
  note(`${count === 0 ? 'No notices. ' : ''}${next}`);
}

async function noticeLines(client: Client, notice: Notice): Promise<Line[]> {
  if (notice.asset.photographer === client.name) return adminNotice(notice);
  if (notice.type === 'killed') return killNotice(notice);
  const { id, version } = notice.asset;
  // Failing to fetch the earlier version must never keep a later kill from being shown.
  const before = await client.asset(id, { version: version - 1 }).catch(() => undefined);
  return correctionNotice(notice, before);
}
