/** Every way in which the market says no, with the HTTP status that carries it. */
export const REFUSAL_STATUS = {
  invalid_input: 400,
  invalid_filter: 400,
  upload_incomplete: 400,
  unknown_topic: 400,
  name_reserved: 400,
  wrong_network: 400,
  request_expired: 400,

  unauthenticated: 401,
  bad_signature: 401,
  wrong_password: 401,
  key_revoked: 401,
  key_expired: 401,

  insufficient_coins: 402,
  monthly_limit: 402,

  cross_site: 403,
  signature_required: 403,
  scope_missing: 403,
  password_required: 403,
  role_forbidden: 403,
  account_suspended: 403,
  registration_closed: 403,
  upload_required: 403,
  licence_required: 403,
  not_owner: 403,
  edit_right_required: 403,
  members_only: 403,

  not_found: 404,
  unknown_account: 404,
  unknown_key: 404,
  unknown_asset: 404,
  unknown_mint: 404,
  unknown_payout: 404,
  unknown_subscription: 404,
  method_not_allowed: 405,
  too_slow: 408,

  idempotency_conflict: 409,
  cursor_ahead: 409,
  wrong_offset: 409,
  name_taken: 409,
  key_exists: 409,
  last_key: 409,
  already_published: 409,
  picture_refused: 409,
  own_asset: 409,
  asset_sold: 409,
  asset_withdrawn: 409,
  seller_suspended: 409,
  original_lost: 409,
  licence_not_offered: 409,
  price_changed: 409,
  terms_changed: 409,
  version_changed: 409,
  earlier_licences: 409,
  reference_used: 409,
  limit_reached: 409,
  payout_settled: 409,
  payout_locked: 409,
  payee_suspended: 409,
  nothing_owed: 409,
  nothing_to_decide: 409,
  coins_spent: 409,
  feed_forked: 409,
  gps_choice_required: 409,

  asset_killed: 410,
  unsupported_version: 412,
  too_large: 413,
  unsupported_media: 415,
  range_not_satisfiable: 416,
  invalid_image: 422,
  rate_limited: 429,

  internal: 500,
  unavailable: 503,
  outcome_unknown: 504,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;

/** These are given before the ledger is asked, so they say nothing of an earlier attempt. */
const BEFORE_THE_LEDGER: readonly RefusalCode[] = [
  'cross_site',
  'rate_limited',
  'registration_closed',
  'signature_required',
  'too_slow',
  'unauthenticated',
  'wrong_network',
  'wrong_password',
];

/** Whether a refusal of a repeat settles the request, so that its id may be forgotten. */
export function answersEarlierAttempt(code: RefusalCode): boolean {
  return REFUSAL_STATUS[code] < 500 && !BEFORE_THE_LEDGER.includes(code);
}

export interface Refusal {
  code: RefusalCode;
  /** Names the cause and says what to do. For people; programs read `code` and `data`. */
  detail: string;
  /** The figures behind the refusal, such as `missing` coins or the current `price`. */
  data?: Record<string, number | string | string[]>;
}

export interface Refused {
  ok: false;
  refusal: Refusal;
}

export type Outcome<T> = { ok: true; value: T } | Refused;

export function accept<T>(value: T): { ok: true; value: T } {
  return { ok: true, value };
}

export function refuse(code: RefusalCode, detail: string, data?: Refusal['data']): Refused {
  return { ok: false, refusal: data ? { code, detail, data } : { code, detail } };
}

/**
 * The market said no, or the input is invalid. It has a stable `code`, a `detail` for people and
 * figures in `data`. Mend the cause and use a new `requestId`, since the old one keeps its refusal.
 */
export class RefusalError extends Error implements Refusal {
  override readonly name: string = 'RefusalError';

  constructor(
    readonly code: RefusalCode,
    readonly detail: string,
    readonly data?: Refusal['data'],
  ) {
    super(detail);
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  const { code, detail, data } = outcome.refusal;
  throw new RefusalError(code, detail, data);
}

export function throwIfRefused(check: Refused | undefined): void {
  if (check) unwrap(check);
}

/**
 * A photo that is refused, but could be sold as a plain file, has `photoFault` among its figures.
 * This words it for a client whose users choose that in their own way: `how`.
 */
export function orAsFile(photoFault: string, how: string): string {
  return `${photoFault}, or publish it as it is ${how}.`;
}

/** For a write that says which state it was based on. `what` has changed since. */
export function changedMeanwhile(what: string): Refused {
  return refuse(
    'version_changed',
    `${what} changed since you read it. Read it again, and decide anew.`,
  );
}

export function membersOnly(): Refused {
  const detail =
    'This is a scoop from a sealed feed. Members who have read it buy it with "sealed buy".';
  return refuse('members_only', detail);
}
