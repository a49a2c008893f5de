/** How the second and third brokers take messages from the one before: in order, and once each. */
import type { Role } from '../confidential/blind/charter';
import { parseHeader } from '../confidential/blind/header';
import {
  openMessage,
  readRelayed,
  type Relayed,
  writeRelayed,
} from '../confidential/blind/messages';
import type { Parts } from '../confidential/blind/parts';
import { damaged } from '../confidential/errors';
import { sha256Hex } from '../protocol/hashing';
import { RefusalError } from '../protocol/refusals';
import { advance, progressIn } from './database';
import type { HeldParts } from './held-parts';
import type { Home } from './home';
import type { Posted } from './intake';

const NO_FILE = { sha256: sha256Hex(''), bytes: 0 };

export interface Consumer<R extends Role> {
  from: Role;
  parts: HeldParts<R>;
  /** Throws to have the sender try again later. */
  requireCapacity?(): void;
  /** Both run inside a transaction. `store` says whether it has given the file a row. */
  start(message: Relayed, part: Parts[R], ending: Parts[R] | undefined): void;
  store(message: Relayed, part: Parts[R], file: string): boolean;
}

export async function takeRelayed<R extends Role>(
  home: Home,
  consumer: Consumer<R>,
  posted: Posted,
): Promise<void> {
  const { charter, role, identity, database, files } = home;
  const content = await openMessage(
    charter,
    { from: consumer.from, to: role },
    identity,
    posted.message,
  );
  const message = readRelayed(content);
  const { sequence, epoch, header, hits } = message;
  // A message is the same one if it has lost its file since it was first taken. Its time is left
  // out too, so that a broker still knows the repeat after it has been upgraded.
  const digest = sha256Hex(writeRelayed({ sequence, epoch, header, hits }));

  // The sender has one message out at a time, so only the last can come again.
  function isNew(): boolean {
    const last = progressIn(database);
    if (sequence === last.sequence && digest === last.digest) return false;
    if (sequence === last.sequence + 1) return true;
    const detail = `The ${role} has had ${last.sequence} messages, and this number ${sequence} does not follow them. A broker's folder has been put back to an earlier state.`;
    throw new RefusalError('cursor_ahead', detail);
  }
  const commit = <T>(work: () => T): T | false =>
    isNew() &&
    database.atomically(() => {
      advance(database, { epoch, sequence, digest });
      return work();
    });

  if (!isNew()) return;
  consumer.requireCapacity?.();
  const part = await consumer.parts.of(epoch);
  if (header.length === 0) {
    // There is none before the first epoch, and a damaged one must not hold up its successor.
    const ending = await consumer.parts.of(progressIn(database).epoch).catch(() => undefined);
    commit(() => consumer.start(message, part, ending));
    await consumer.parts.forgetBefore(epoch);
    return;
  }
  if (8 * hits.length !== part.slots) throw damaged('The message', 'its bits do not fit its epoch');
  const body = message.isFileLost ? NO_FILE : parseHeader(header).body;
  await files.receive(body, posted.file, (file) =>
    commit(() => consumer.store(message, part, file)),
  );
}
