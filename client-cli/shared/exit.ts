import { withoutCredentials } from '../terminal/safe-text';

export const EXIT = {
  done: 0,
  refused: 1,
  usage: 2,
  unreachable: 3,
  unknown: 4,
  interrupted: 130,
} as const;

/** A failure that the command itself found. Its message is shown as it is. */
export class CommandError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status: number = EXIT.refused,
    /** Figures for `--json`. */
    readonly data?: object,
  ) {
    super(message);
  }
}

export class UsageError extends CommandError {
  constructor(message: string) {
    super('usage', withoutCredentials(message), EXIT.usage);
  }
}
