import type { Problem } from '../../protocol/http/replies';

/** Where the gateway's `detail` speaks to a programmer. */
const MESSAGES: Partial<Record<Problem['code'], string>> = {
  cross_site: 'This did not come from the market’s own page. Reload it, and try again.',
  idempotency_conflict: 'This clashed with an earlier try. Nothing was done now. Try again.',
  key_expired: 'This login or token has expired. Log in again.',
  key_revoked: 'This login or token was revoked. Log in again.',
  licence_required: 'You hold no active licence for this picture.',
  not_found: 'This does not exist, or no longer does.',
  nothing_owed: 'Nothing is owed on this any more.',
  password_required: 'Type your present password. If you have lost it, ask an admin for a reset.',
  role_forbidden: 'Your kind of account cannot do this.',
  scope_missing: 'The token that you logged in with may not do this. Log in with your password.',
  unauthenticated: 'This market does not know that login or token. Log in again.',
  unavailable: 'The market cannot do this at the moment, and has done nothing. Try again shortly.',
  unknown_asset: 'There is no such picture. Check the address.',
  unknown_key: 'There is no such token.',
  unknown_mint: 'There is no such mint.',
  unknown_payout: 'There is no such payout.',
  unknown_subscription:
    'There is no such subscription. It may have been deleted on another device.',
  upload_incomplete: 'The upload was cut off.',
  upload_required: 'The market no longer has what you sent. Add it again.',
  version_changed:
    'This has been changed elsewhere since you opened it, so nothing was done. Look at it again.',
};

/** The control that each is about, in a form that has one of this name. */
const FIELDS: Partial<Record<Problem['code'], string>> = {
  insufficient_coins: 'amount',
  invalid_filter: 'filter',
  name_reserved: 'name',
  name_taken: 'name',
  password_required: 'current',
  unknown_account: 'account',
  unknown_topic: 'topics',
};

const LABELS: Record<string, string | undefined> = {
  amount: 'The number of coins',
  durationDays: 'The duration',
  q: 'The words',
};

const BAD_ADDRESS = 'There is nothing at this address. Check that all of it was copied.';

export interface Wording {
  message: string;
  field?: { name: string; message: string };
}

export function inOwnWords({ code, detail, field, rule, photoFault }: Problem): Wording {
  if (typeof photoFault === 'string') return { message: `${photoFault}.` };
  if (typeof field === 'string' && typeof rule === 'string') {
    // Such as `prices.editorial` or `keywords.3`.
    const name = field.split('.').findLast((part) => !/^\d+$/.test(part)) ?? field;
    const label = LABELS[name] ?? `The ${name.replace(/[A-Z]/g, ' $&').toLowerCase()}`;
    const message = name === 'id' ? BAD_ADDRESS : `${label} ${rule}.`;
    return { message, field: { name, message } };
  }
  const message = MESSAGES[code] ?? detail;
  const name = FIELDS[code];
  return { message, field: name === undefined ? undefined : { name, message } };
}
