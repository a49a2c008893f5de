import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';

/** A process id is used again, so it only identifies a process together with when that began. */
export const ProcessIdentity = z.object({ pid: z.int().min(1), began: z.string() });
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

const GRACE_MS = 5000;
const POLL_MS = 20;

// Positions in /proc/PID/stat, counting from the field after the command's name.
const STATE = 0;
const THREADS = 17;
const START_TIME = 19;

/** Undefined if there is no such process, or it has ended. */
export function identify(pid: number): ProcessIdentity | undefined {
  try {
    const began = existsSync('/proc/self/stat') ? beganByProc(pid) : beganByPs(pid);
    return began === undefined ? undefined : { pid, began };
  } catch {
    return undefined;
  }
}

export function isRunning({ pid, began }: ProcessIdentity): boolean {
  return identify(pid)?.began === began;
}

/** Asks a process to stop, then makes it. Resolves to whether it is gone. */
export async function terminate(identity: ProcessIdentity): Promise<boolean> {
  // A paused process only sees the request once it runs again.
  for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']] as const) {
    for (const signal of signals) send(identity, signal);
    const deadline = performance.now() + GRACE_MS;
    while (isRunning(identity) && performance.now() < deadline) await sleep(POLL_MS);
  }
  return !isRunning(identity);
}

function send(identity: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (isRunning(identity)) process.kill(identity.pid, signal);
  } catch {
    // It has just ended, or is not ours to signal; the caller looks at which.
  }
}

function beganByProc(pid: number): string | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A zombie's other threads hold its ports until they too are gone.
  if (fields[STATE] === 'Z' && Number(fields[THREADS]) <= 1) return undefined;
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return `${boot} ${fields[START_TIME] ?? ''}`;
}

function beganByPs(pid: number): string | undefined {
  const line = execFileSync('ps', ['-o', 'stat=', '-o', 'lstart=', '-p', `${pid}`], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
  });
  const [state = 'Z', ...began] = line.trim().split(/\s+/);
  return state.startsWith('Z') ? undefined : began.join(' ');
}
