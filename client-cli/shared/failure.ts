import { DamagedDownloadError, OutcomeUnknownError, UnreachableError } from '../../client/errors';
import { ConfidentialError } from '../../confidential/errors';
import { orAsFile, RefusalError } from '../../protocol/refusals';
import { SetupError } from '../../protocol/setup-error';
import { type Format, note } from '../terminal/output';
import { safeJson } from '../terminal/safe-text';
import { CommandError, EXIT } from './exit';

export interface Failure {
  status: number;
  code: string;
  detail: string;
  data?: object | undefined;
}

const FILE_PROBLEMS: Record<string, string> = {
  EACCES: 'permission denied',
  EEXIST: 'it already exists',
  EISDIR: 'it is a folder',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'there is no such file or folder',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'part of the path is not a folder',
  EPERM: 'permission denied',
  EROFS: 'the disk is read-only',
};

export function describeFailure(error: unknown): Failure {
  if (!(error instanceof Error)) return refused('internal', String(error));
  const { message } = error;
  if (error instanceof CommandError)
    return { ...refused(error.code, message), status: error.status, data: error.data };
  if (error instanceof RefusalError) {
    const { code, data } = error;
    const fault = data?.photoFault;
    const flagged = message.replace(/\(gps "([\w-]+)"\)/g, '(--gps $1)');
    const detail = typeof fault === 'string' ? orAsFile(fault, 'with --kind file') : flagged;
    return { ...refused(code, detail), data };
  }
  if (error instanceof ConfidentialError) return refused(error.code, message);
  if (error instanceof SetupError) return refused('setup', message);
  if (error instanceof DamagedDownloadError) return refused('damaged_download', message);
  if (error instanceof UnreachableError) {
    const advice = error.allAnswered
      ? "Nothing was done. Try again later, or tell the market's operator."
      : 'Nothing was done. Check that it is running, or name another with --gateway.';
    return { status: EXIT.unreachable, code: 'unreachable', detail: `${message}\n${advice}` };
  }
  if (error instanceof OutcomeUnknownError) {
    const detail = `${message}\nRun the same command again: it takes effect at most once.`;
    const data = { requestId: error.requestId };
    return { status: EXIT.unknown, code: 'outcome_unknown', detail, data };
  }
  const { code = '', syscall, path, dest } = error as NodeJS.ErrnoException & { dest?: string };
  if (syscall === undefined) return refused('internal', error.stack ?? message);
  const problem = FILE_PROBLEMS[code] ?? message;
  return refused('file_error', `Cannot use ${dest ?? path ?? 'the file'}: ${problem}.`);
}

function refused(code: string, detail: string): Failure {
  return { status: EXIT.refused, code, detail };
}

/** Tells the user, and gives the exit status. `file` says which of several it is about. */
export function reportFailure(error: unknown, { json }: Format, file?: string): number {
  const { status, code, detail, data } = describeFailure(error);
  if (json) note(safeJson({ ...data, file, code, detail }));
  else note({ text: file === undefined ? detail : `${file}: ${detail}`, style: 'alarm' });
  return status;
}
