/** All three brokers and an authority on one machine, where of course nothing is hidden. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createHome } from '../../brokers/home';
import { Authority } from '../../client/blind/authority';
import type { Card } from '../../client/blind/card';
import { charterIn } from '../../client/blind/charter-file';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { SetupError } from '../../protocol/setup-error';
import { lockFolder } from '../../support/folder-lock';
import { MAIN_SCRIPT } from '../shared/entry-point';

export interface Trial {
  authority: string;
  charter: string;
  brokers: { role: Role; url: string; pid: number | undefined }[];
  /** Resolves with the first broker to end. */
  ended: Promise<Role>;
  stop(): Promise<void>;
}

/** `flags` go to each broker's command. */
export async function startTrial(
  folder: string,
  ports: Record<Role, number>,
  flags: string[] = [],
): Promise<Trial> {
  // A second trial here would put its own ports in the charter of the one that is running.
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const release = lockFolder(join(folder, 'trial.lock'));
  try {
    const trial = await launch(folder, ports, flags);
    return { ...trial, stop: () => trial.stop().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

async function launch(
  folder: string,
  ports: Record<Role, number>,
  flags: string[],
): Promise<Trial> {
  const cards: Card[] = [];
  for (const role of ROLES) {
    cards.push(await createHome(join(folder, role), role, `http://127.0.0.1:${ports[role]}`));
  }
  const { folder: authority } = await Authority.create(join(folder, 'authority'), cards);
  const charter = charterIn(authority);

  const brokers = cards.map(({ role, url }) => {
    const args = [
      'blind',
      'broker',
      'run',
      ...flags,
      `--charter=${charter}`,
      '--',
      join(folder, role),
    ];
    const child = fork(MAIN_SCRIPT, args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    return { role, url, child, ended: once(child, 'exit').then(() => role) };
  });
  const ended = Promise.race(brokers.map((broker) => broker.ended));
  const stop = async (): Promise<void> => {
    for (const { child } of brokers) child.kill();
    await Promise.all(brokers.map((broker) => broker.ended));
  };
  const failed = await Promise.race([Promise.all(brokers.map(({ child }) => ready(child))), ended]);
  if (typeof failed === 'string') {
    await stop();
    throw new SetupError(`The ${failed} did not start.`);
  }
  const running = brokers.map(({ role, url, child }) => ({ role, url, pid: child.pid }));
  return { authority, charter, brokers: running, ended, stop };
}

function ready(child: ChildProcess): Promise<unknown> {
  return once(child, 'message');
}
