import { type Account, RefusalError } from '../../client';
import { PasswordBody } from '../../protocol/http/desk-inputs';
import { argument } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { note, printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';
import { shellWord } from '../terminal/safe-text';
import { namedTokens } from './keys';
import { openOwnSession } from './reset-token';
import { stayingLines } from './view';

interface PasswordOptions extends GlobalOptions {
  passwordStdin?: boolean;
}

/** `otherwise` is a sentence that says what was not done, if the two entries differ. */
export async function choosePassword(
  { passwordStdin }: PasswordOptions,
  otherwise: string,
  piped: () => Promise<string> | string = readStdin,
): Promise<string> {
  const password = await (passwordStdin ? piped() : askSecret('Choose a password: '));
  // Checked inside an object, so that the error cannot quote it.
  argument(PasswordBody, { password }, 'The password');
  if (!passwordStdin && (await askSecret('Repeat it: ')) !== password) {
    throw new UsageError(`The two passwords differ. ${otherwise}`);
  }
  return password;
}

export async function password(options: PasswordOptions): Promise<void> {
  if (!options.passwordStdin && !hasTerminal()) {
    throw new UsageError('There is no terminal to ask for the password. Use --password-stdin.');
  }
  const { client, owner } = await openOwnSession(options);
  const { key, hasPassword } = await client.me();
  // The password is left out of the command, whose hash names a file.
  const pending = new PendingRequest([owner, ['password']]);
  const isResumed = (await pending.unanswered()) !== undefined;
  const { chosen, currentPassword } = await readPasswords(options, hasPassword, isResumed);
  const send = (present: string | undefined): Promise<Account> =>
    pending.send(null, (request) =>
      client.setPassword(chosen, { ...request, currentPassword: present }),
    );

  let account = await send(currentPassword);
  // That reply may be to an earlier run, which could have set another password, so set it again.
  if (isResumed) {
    account = await send(chosen).catch((error: unknown) => {
      if (error instanceof RefusalError && error.code === 'wrong_password') {
        return send(currentPassword);
      }
      throw error;
    });
  }
  const text = `${account.name} has a new password.${hasPassword ? ' Its other logins have ended.' : ''}`;
  printResult(options, account, { text, style: 'good' });
  if (options.json) return;
  if (key.origin === 'reset') {
    note(`The admin's token has ended. Log in with: hyperpubsub login ${shellWord(account.name)}`);
    return;
  }
  note(...stayingLines((await namedTokens(client)).filter(({ id }) => id !== key.id)));
}

async function readPasswords(
  options: PasswordOptions,
  hasPassword: boolean,
  isResumed: boolean,
): Promise<{ chosen: string; currentPassword?: string }> {
  const choose = (piped?: () => string): Promise<string> =>
    choosePassword(options, 'Nothing was changed.', piped);
  if (!hasPassword) return { chosen: await choose() };
  if (!options.passwordStdin) {
    return { currentPassword: await askSecret('Present password: '), chosen: await choose() };
  }
  const [first = '', second, ...rest] = (await readStdin()).split(/\r?\n/);
  // The run that got no answer may have been the one that gave the account its first password.
  if (second === undefined && isResumed) return { chosen: await choose(() => first) };
  if (second === undefined || rest.length > 0) {
    throw new UsageError(
      'Changing a password takes the present one. Give two lines on standard input: the present password, then the new one.',
    );
  }
  return { currentPassword: first, chosen: await choose(() => second) };
}
