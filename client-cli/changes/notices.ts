import type { Client, Notice } from '../../client';
import { cursorArgument } from '../feeds/criteria';
import { Delivery } from '../feeds/delivery';
import { type DeliveryOptions, planFrom } from '../feeds/delivery-plan';
import { openSession } from '../shared/session';
import { type Line, note, print } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { correctionNotice, killNotice } from './view';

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
  // Said again at the end, where later notices cannot push it off the screen.
  if (killed.length > 0)
    print({ text: `KILLED, DO NOT USE: ${killed.join(', ')}`, style: 'alarm' });
  note(`${count === 0 ? 'No notices. ' : ''}To go on from here, add --after ${cursor}`);
}

async function noticeLines(client: Client, notice: Notice): Promise<Line[]> {
  if (notice.type === 'killed') return killNotice(notice);
  const { id, version } = notice.asset;
  // Failing to fetch the earlier version must never keep a later kill from being shown.
  const before = await client.asset(id, { version: version - 1 }).catch(() => undefined);
  return correctionNotice(notice, before);
}
