import { existsSync } from 'node:fs';
import { type OwnFeed, type Sealed, UnreachableError } from '../../client';
import { namesIn } from '../../client/records';
import { CommandError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { homePath } from '../shared/home';
import { openSession, type Session } from '../shared/session';
import { note } from '../terminal/output';
import { safeJson } from '../terminal/safe-text';

export interface OwnOptions extends GlobalOptions {
  offline?: boolean;
}

export async function openSealed(
  options: GlobalOptions,
): Promise<{ sealed: Sealed; account: string; session: Session }> {
  const session = await openSession(options);
  const account = session.client.name;
  const folder = homePath('sealed', session.network ?? (await networkOf(session)), account);
  const sealed = await session.client.sealed(folder, {
    onWarning: (text) =>
      note(options.json ? safeJson({ event: 'warning', detail: text }) : { text, style: 'alarm' }),
  });
  return { sealed, account, session };
}

export async function openOwnFeed(options: OwnOptions, name: string): Promise<OwnFeed> {
  return (await openSealed(options)).sealed.own(name, options);
}

/** For the work of a command that takes `--offline`, on a feed that this device holds. */
export async function withOfflineAdvice<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    const { code, detail, status } = describeFailure(error);
    throw new CommandError(code, `${detail}\nTo work on this device alone, add --offline.`, status);
  }
}

export function noteIfOffline({ offline, json }: OwnOptions, name: string): void {
  if (offline && !json)
    note(`The market does not have this yet. Later, run: hyperpubsub sealed send ${name}`);
}

/** A token does not name its market, and reading from a file must work while the market is down. */
async function networkOf({ client }: Session): Promise<string> {
  try {
    return (await client.health()).network;
  } catch (error) {
    const known = await namesIn(homePath('sealed'));
    const [only, another] = known.filter((id) => existsSync(homePath('sealed', id, client.name)));
    if (error instanceof UnreachableError && only !== undefined && another === undefined)
      return only;
    throw error;
  }
}
