import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { CommandError, EXIT, UsageError } from '../shared/exit';

/** A question needs someone who can both see it and answer it. */
export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

function ask(question: string, { secret }: { secret: boolean }): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const output = secret ? nowhere : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  // Only now, with the terminal's own echo off, is it safe to invite a password.
  if (secret) process.stderr.write(question);

  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    lines.question(question, (given) => {
      answer = given;
      lines.close();
    });
    lines.on('close', () => {
      if (secret || answer === undefined) process.stderr.write('\n');
      if (answer !== undefined) resolve(answer);
      else reject(new CommandError('cancelled', 'Cancelled.', EXIT.interrupted));
    });
  });
}

export async function askLine(question: string): Promise<string> {
  return (await ask(question, { secret: false })).trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `, { secret: false })).trim());
}

/** Returns only on `--yes` or a typed yes. `otherwise` is a sentence that says what was not done. */
export async function requireConsent(
  { yes }: { yes?: boolean },
  question: string,
  otherwise: string,
): Promise<void> {
  if (yes) return;
  if (!hasTerminal()) {
    throw new UsageError(`There is no terminal to ask. ${otherwise} To go ahead, add --yes`);
  }
  if (!(await confirm(question))) throw new CommandError('declined', otherwise);
}

/** With `--json`, stderr is for a program, unless a person is about to be asked. */
export function wantsExplanation({ yes, json }: { yes?: boolean; json?: boolean }): boolean {
  return !json || (!yes && hasTerminal());
}

export function askSecret(question: string): Promise<string> {
  return ask(question, { secret: true });
}

/** Without the line break that `echo` adds. */
export async function readStdin(): Promise<string> {
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}
