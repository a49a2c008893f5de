import { LIMITS } from '../../protocol/limits';
import { Count, typed } from '../../protocol/scalars';
import { argument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import type { Client, Notice } from '../library';
import { openSession } from '../session';
import { type Line, note, print, printResult } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { correctionNotice, killNotice } from '../views/change';

export async function notices(options: GlobalOptions & { after: string }): Promise<void> {
  let after = argument(typed(Count), options.after, '--after');
  const { client } = await openSession(options);

  const killed: string[] = [];
  let count = 0;
  for (let more = true; more;) {
    const page = await client.noticePage({ after, limit: LIMITS.pageItems });
    for (const notice of page.items) {
      printResult(options, notice, ...(options.json ? [] : await noticeLines(client, notice)));
      if (!stdoutIsOpen()) return;
      if (notice.type === 'killed') killed.push(notice.asset.id);
    }
    count += page.items.length;
    ({ cursor: after, more } = page);
  }
  if (options.json) return;
  // Said again at the end, where later notices cannot push it off the screen.
  if (killed.length > 0)
    print({ text: `KILLED, DO NOT USE: ${killed.join(', ')}`, style: 'alarm' });
  note(`${count === 0 ? 'No notices. ' : ''}To go on from here, add --after ${after}`);
}

async function noticeLines(client: Client, notice: Notice): Promise<Line[]> {
  if (notice.type === 'killed') return killNotice(notice);
  const { id, version } = notice.asset;
  // The comparison is a courtesy, and must never keep a later kill from being shown.
  const before = await client.asset(id, { version: version - 1 }).catch(() => undefined);
  return correctionNotice(notice, before);
}
