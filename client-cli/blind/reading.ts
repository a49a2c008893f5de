import { join } from 'node:path';
import { ConfidentialError } from '../../client';
import { type BlindEvent, Mailbox } from '../../client/blind/mailbox';
import { formulaOf } from '../../confidential/blind/formula';
import { TypedFeedName } from '../../protocol/sealed';
import { lockFolder } from '../../support/folder-lock';
import { untilStopped } from '../feeds/following';
import { argument, Limit, optional } from '../shared/arguments';
import { CommandError, EXIT } from '../shared/exit';
import { transport } from '../shared/session';
import { note, printEach } from '../terminal/output';
import {
  type CharterOptions,
  withOutageAdvice,
  type RequestOptions,
  requireParty,
  writeRequest,
} from './parties';
import { blindEventLines } from './view';

interface ReadOptions extends CharterOptions {
  output: string;
  follow?: boolean;
  limit?: string;
  skipLost?: boolean;
  restart?: boolean;
}

const SKIP = 'Nothing of it was saved. Tell the evaluator, or add --skip-lost to do without it.';
const ADVICE: Partial<Record<ConfidentialError['code'], string>> = {
  damaged: SKIP,
  missing: SKIP,
  out_of_order: SKIP,
  forked: 'To read what it has, add --restart.',
};

const NOTHING_NEW = {
  waiting: 'The mailbox is empty. The authority must approve it, and then start an epoch.',
  approved: 'Nothing new.',
  ended: 'Nothing new. This subscription has ended.',
};

export async function subscribe(
  options: RequestOptions & { filter: string },
  given: string,
): Promise<void> {
  const name = argument(TypedFeedName, given, 'The name');
  formulaOf(options.filter);
  await writeRequest(options, name, { type: 'mailbox', filter: options.filter.trim() });
}

export async function read(options: ReadOptions, given: string): Promise<void> {
  const { output, skipLost, restart, follow, json } = options;
  const name = argument(TypedFeedName, given, 'The name');
  const limit = optional(Limit, options.limit, '--limit');
  const party = await requireParty(options, 'mailbox', name);
  const mailbox = new Mailbox(party, name, transport(options));
  // Two readers that shared a place would each report every entry.
  const release = lockFolder(
    join(party.folder, 'reading.lock'),
    `Another command is reading ${name}.`,
  );
  const following = untilStopped(options);
  if (follow && !json) note({ text: `Following ${name}. Ctrl-C stops.`, style: 'faint' });

  async function* events(): AsyncGenerator<BlindEvent> {
    for await (const event of mailbox.read(output, { ...following, limit, skipLost, restart })) {
      if (event.type === 'refused' && !follow) process.exitCode = EXIT.refused;
      if (json || event.type !== 'epoch' || event.isChange) yield event;
    }
  }
  const printing = printEach(options, events(), blindEventLines).catch((error: unknown) => {
    const advice = error instanceof ConfidentialError ? ADVICE[error.code] : undefined;
    if (!(error instanceof ConfidentialError) || advice === undefined) throw error;
    throw new CommandError(error.code, `${error.message} ${advice}`);
  });
  const place = restart ? 'The next read needs no --restart.' : 'Your place is kept.';
  const count = await withOutageAdvice(printing, `${place} Try again, or add --follow.`).finally(
    release,
  );

  if (following.signal?.aborted) {
    if (!follow) process.exitCode = EXIT.interrupted;
  } else if (count === 0 && !json) {
    note(NOTHING_NEW[await mailbox.standing()]);
  }
}
