import { createToken } from '../../client';
import { OpenRole } from '../../protocol/account';
import { TypedAccountName } from '../../protocol/scalars';
import { argument } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession, sendSetting } from '../shared/session';
import { note, printResult } from '../terminal/output';
import { requireConsent } from '../terminal/prompt';
import { shellWord } from '../terminal/safe-text';

export async function suspend(options: GlobalOptions, given: string): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const session = await openSession(options);
  const account = await sendSetting(session, ['admin suspend', name], (request) =>
    session.client.admin.suspend(name, request),
  );
  printResult(
    options,
    account,
    `${name} is suspended. Its assets are off sale, and nothing is paid out to it.`,
  );
}

export async function unsuspend(options: GlobalOptions, given: string): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const session = await openSession(options);
  const account = await sendSetting(session, ['admin unsuspend', name], (request) =>
    session.client.admin.unsuspend(name, request),
  );
  printResult(options, account, `${name} is active.`);
}

export async function reset(
  options: GlobalOptions & { yes?: boolean },
  given: string,
): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const { client, owner } = await openSession(options);
  const pending = new PendingRequest<string>([owner, ['admin reset', name]]);
  // An unanswered reset was agreed to, and its token may by now be the only way in.
  if (!(await pending.unanswered())) {
    const question = `Revoke every key of ${name}, and its password?`;
    await requireConsent(options, question, 'Nothing was reset.');
  }
  await pending.send(createToken(name), async (request, token) => {
    const { account, key } = await client.admin.reset(token, request);
    if (!options.json) {
      note(
        `${name} is reset. Its owner saves this token with: hyperpubsub login ${shellWord(name)} --token-stdin`,
        'That gives her a key of her own, and ends the token. It is shown only this once:',
      );
    }
    printResult(options, { account, key, token }, token);
  });
}

export async function invite(
  options: GlobalOptions & { role: string },
  given: string,
): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const role = argument(OpenRole, options.role.toLowerCase(), '--role');
  const { client, owner } = await openSession(options);
  const pending = new PendingRequest<string>([owner, ['admin invite', name, role]]);
  await pending.send(createToken(name), async (request, token) => {
    const account = await client.admin.invite(token, role, request);
    if (!options.json) {
      note(
        `${name} is invited as a ${role}. She enters this token on the web page, or saves it with: hyperpubsub login ${shellWord(name)} --token-stdin`,
        'That gives her a key of her own, and ends the token. It is shown only this once:',
      );
    }
    printResult(options, { account, token }, token);
  });
}

export async function verify(
  options: GlobalOptions & { undo?: boolean },
  given: string,
): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const account = await (await openSession(options)).client.admin.setVerified(name, !options.undo);
  printResult(options, account, `${name} is ${account.verified ? '' : 'not '}verified.`);
}
