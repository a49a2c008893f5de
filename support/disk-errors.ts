import { RefusalError } from '../protocol/refusals';
import { errorCode } from './errors';

const PROBLEMS: [code: RegExp, problem: string][] = [
  [/^(ENOSPC|SQLITE_FULL)$/, 'is full'],
  [/^EDQUOT$/, 'is full, as far as its quota goes'],
  [/^EFBIG$/, 'is full, as far as its limit on file size goes'],
  [/^(EROFS$|SQLITE_READONLY)/, 'is read-only'],
  // SQLite does not pass on which of these the system said.
  [/^SQLITE_IOERR_(WRITE|FSYNC|SHMSIZE|TRUNCATE)$/, 'is full, read-only or failing'],
];

/** Why the disk takes no writes, if that is behind this error or any of its causes. */
export function diskProblem(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const problem = PROBLEMS.find(([code]) => code.test(String(errorCode(error))))?.[1];
  return problem ? `The gateway's disk ${problem}.` : diskProblem((error as Error).cause);
}

/** What to tell a caller for whom nothing was done, if the disk is why. */
export function diskRefusal(cause: unknown): RefusalError | undefined {
  const problem = diskProblem(cause);
  if (problem === undefined) return undefined;
  const detail = `${problem} Nothing was done; tell its operator, and try again later.`;
  return Object.assign(new RefusalError('unavailable', detail), { cause });
}
