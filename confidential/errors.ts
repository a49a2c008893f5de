import { RefusalError } from '../protocol/refusals';

export type ConfidentialCode =
  /** Altered, cut short, or not made by whom it should have been. */
  | 'damaged'
  /** Genuine, but replayed or in the wrong place. */
  | 'out_of_order'
  /** Something that was meant for this reader has been passed over. */
  | 'gap'
  /** The source lacks a part of what it lists. */
  | 'missing'
  /** Two entries claim one place in a feed. */
  | 'forked'
  /** It is saved on this device, and the market does not have it yet. */
  | 'unsent'
  | 'key_changed'
  | 'keys_elsewhere'
  | 'wrong_passphrase'
  | 'not_member'
  | 'newer_format';

/**
 * The client itself found a sealed or blind feed wrong, which no gateway could. `code` says how,
 * and the message says what to do.
 */
export class ConfidentialError extends Error {
  override readonly name = 'ConfidentialError';

  constructor(
    readonly code: ConfidentialCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** `what` begins the sentence. */
export function damaged(what: string, cause = 'it was altered or cut short'): ConfidentialError {
  return new ConfidentialError('damaged', `${what} is refused: ${cause}.`);
}

/** For a server, whose caller must be told that what it sent or asked for does not check out. */
export function rethrowAsRefusal(error: unknown): never {
  throw error instanceof ConfidentialError
    ? new RefusalError('invalid_input', error.message)
    : error;
}
