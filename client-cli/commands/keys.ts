import { type Key, Label, Scope } from '../../protocol/account';
import { TypedInstant } from '../../protocol/scalars';
import { argument, idArgument, optional } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { PendingRequest } from '../home/pending';
import { createToken } from '../library';
import { openSession, sendOnce } from '../session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { time } from '../views/units';

function state({ revokedAt, expiresAt }: Key): string {
  if (revokedAt !== null) return `revoked ${time(revokedAt)}`;
  if (expiresAt === null) return 'active';
  return `${Date.parse(expiresAt) > Date.now() ? 'until' : 'expired'} ${time(expiresAt)}`;
}

export async function list(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const own = (await client.me()).key.id;
  await printTable(options, client.keys(), [
    { head: 'Key', cell: (key) => key.id },
    { head: 'Label', cell: (key) => key.label },
    { head: 'Scopes', cell: (key) => key.scopes.join(', ') || 'logging in' },
    { head: 'State', cell: (key) => (key.id === own ? `${state(key)} (this one)` : state(key)) },
  ]);
}

interface CreateOptions extends GlobalOptions {
  scope: string[];
  expires?: string;
}

export async function create(options: CreateOptions, label: string): Promise<void> {
  const named = options.scope.flatMap((scopes) => scopes.split(','));
  const grant = {
    label: argument(Label, label, 'LABEL'),
    scopes: [...new Set(named.map((scope) => argument(Scope, scope.trim(), '--scope')))],
    expiresAt: optional(TypedInstant, options.expires, '--expires'),
  };
  const { client, owner } = await openSession(options);
  const pending = new PendingRequest<string>([owner, ['keys create', grant]]);
  await pending.send(createToken(client.name), async (request, token) => {
    const key = await client.addKey({ ...grant, token }, request);
    note(`Created the key ${key.id}. Its token is shown only this once:`);
    printResult(options, { ...key, token }, token);
  });
}

export async function revoke(options: GlobalOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const session = await openSession(options);
  const key = await sendOnce(session, ['keys revoke', id], (request) =>
    session.client.revokeKey(id, request),
  );
  printResult(options, key, `Revoked the key ${key.id} (${oneLine(key.label)}).`);
}
