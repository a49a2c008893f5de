import { type Client, createToken, type KeySpending } from '../../client';
import { isWorking, type Key, Label, MonthlyLimit, Scope } from '../../protocol/account';
import { Month } from '../../protocol/http/desk-inputs';
import { typed, TypedInstant } from '../../protocol/scalars';
import { plural } from '../../protocol/text';
import { argument, idArgument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession, sendOnce, sendSetting } from '../shared/session';
import { printTable, table } from '../terminal/layout';
import { note, print, printResult } from '../terminal/output';
import { hasTerminal, requireConsent, wantsExplanation } from '../terminal/prompt';
import { oneLine } from '../terminal/safe-text';
import { number, time } from '../terminal/units';
import { openOwnSession } from './reset-token';
import { dependentLines, granter, stayingLines } from './view';

function state({ revokedAt, expiresAt }: Key): string {
  if (revokedAt !== null) return `revoked ${time(revokedAt)}`;
  if (expiresAt === null) return 'active';
  return `${Date.parse(expiresAt) > Date.now() ? 'until' : 'expired'} ${time(expiresAt)}`;
}

function shownLimit({ monthlyLimit, sharedLimits = [] }: Key): string {
  const shared = sharedLimits.map(({ key, coins }) => `${number(coins)} with ${key}`);
  return [...(monthlyLimit === undefined ? [] : [number(monthlyLimit)]), ...shared].join(', ');
}

export async function spending(options: GlobalOptions & { month?: string }): Promise<void> {
  const asked = optional(Month, options.month, '--month');
  const { client } = await openSession(options);
  const { month, items } = await client.spending({ month: asked });
  if (options.json) {
    for (const item of items) printResult(options, { month, ...item });
    return;
  }
  const rows = table<KeySpending>(
    [
      { head: 'Key', cell: ({ key }) => key.id },
      { head: 'Label', cell: ({ key }) => key.label },
      { head: `Spent in ${month}`, cell: ({ spent }) => number(spent), align: 'right' },
      { head: 'Left', cell: ({ left }) => (left === null ? '' : number(left)), align: 'right' },
      { head: 'Monthly limit', cell: ({ key }) => shownLimit(key) },
    ],
    items,
  );
  print(...(items.length > 0 ? rows : [`No key has bought anything in ${month}.`]));
}

export async function list(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const own = (await client.me()).key.id;
  await printTable(options, client.keys(), [
    { head: 'Key', cell: (key) => key.id },
    { head: 'Label', cell: (key) => key.label },
    { head: 'Scopes', cell: (key) => key.scopes.join(', ') || 'logging in' },
    { head: 'Monthly limit', cell: shownLimit },
    { head: 'Granted by', cell: granter },
    { head: 'State', cell: (key) => (key.id === own ? `${state(key)} (this one)` : state(key)) },
  ]);
}

interface CreateOptions extends GlobalOptions {
  scope: string[];
  expires?: string;
  monthlyLimit?: string;
}

export async function create(options: CreateOptions, label: string): Promise<void> {
  const named = options.scope.flatMap((scopes) => scopes.split(','));
  const grant = {
    label: argument(Label, label, 'LABEL'),
    scopes: [...new Set(named.map((scope) => argument(Scope, scope.trim(), '--scope')))],
    expiresAt: optional(TypedInstant, options.expires, '--expires'),
    monthlyLimit: optional(typed(MonthlyLimit), options.monthlyLimit, '--monthly-limit'),
  };
  const { client, owner } = await openOwnSession(options);
  const pending = new PendingRequest<string>([owner, ['keys create', grant]]);
  await pending.send(createToken(client.name), async (request, token) => {
    const key = await client.addKey({ ...grant, token }, request);
    note(`Created the key ${key.id}. Its token is shown only this once:`);
    printResult(options, { ...key, token }, token);
  });
}

export async function revoke(
  options: GlobalOptions & { yes?: boolean },
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const { client, owner } = await openSession(options);
  const pending = new PendingRequest([owner, ['keys revoke', id]]);
  // An unanswered revocation was agreed to, and may have happened.
  if (wantsExplanation(options) && !(await pending.unanswered())) {
    const ending = dependentLines(await client.keyDependents(id));
    note(...ending);
    // A leaked key must not stay alive because a script cannot be asked.
    if (ending.length > 0 && hasTerminal()) {
      await requireConsent(options, 'Revoke them all?', 'Nothing was revoked.');
    }
  }
  const key = await pending.send(null, (request) => client.revokeKey(id, request));
  printResult(options, key, `Revoked the key ${key.id} (${oneLine(key.label)}).`);
}

/** The working keys that are not logins, and so outlive a new password or logging out. */
export async function namedTokens(client: Client): Promise<Key[]> {
  const tokens: Key[] = [];
  for await (const key of client.keys()) {
    if (key.origin !== 'password' && isWorking(key, new Date().toISOString())) tokens.push(key);
  }
  return tokens;
}

export async function logOut(options: GlobalOptions & { everywhere?: boolean }): Promise<void> {
  const session = await openSession(options);
  const { client } = session;
  if (options.everywhere) {
    // Listed first, since this key may be among those that end.
    const tokens = await namedTokens(client);
    const result = await sendSetting(session, ['logout everywhere'], (request) =>
      client.logOutEverywhere(request),
    );
    printResult(
      options,
      { ...result, tokens },
      `Ended ${plural(result.ended, 'login')}.`,
      ...stayingLines(tokens),
    );
    return;
  }
  const { key } = await client.me();
  if (key.origin !== 'password') {
    throw new UsageError(
      `This key is not a login, and may be the only way in. To end it: hyperpubsub keys revoke ${key.id}`,
    );
  }
  const ended = await sendOnce(session, ['keys revoke', key.id], (request) =>
    client.revokeKey(key.id, request),
  );
  printResult(options, ended, `Logged ${client.name} out. Tokens that were made here stay.`);
}
