import { PasswordBody } from '../../protocol/http/desk-inputs';
import { argument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { UsageError } from '../exit';
import { openSession, sendSetting } from '../session';
import { note, printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';

interface PasswordOptions extends GlobalOptions {
  passwordStdin?: boolean;
}

/** `otherwise` is a sentence that says what a slip of the finger leaves undone. */
export async function choosePassword(
  { passwordStdin }: PasswordOptions,
  otherwise: string,
): Promise<string> {
  const password = await (passwordStdin ? readStdin() : askSecret('Choose a password: '));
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
  const session = await openSession(options);
  const chosen = await choosePassword(options, 'Nothing was changed.');
  // The password is left out of the command, whose hash names a file.
  const account = await sendSetting(session, ['password'], (request) =>
    session.client.setPassword(chosen, request),
  );
  printResult(options, account, { text: `${account.name} has a new password.`, style: 'good' });
  if (!options.json) note('To see which keys can still act for the account: hyperpubsub keys');
}
