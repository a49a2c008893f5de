import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const OTHER_NAMES: Record<string, string[]> = { chromium: ['chromium-browser', 'google-chrome'] };

const variableOf = (name: string) => `${name.toUpperCase()}_BIN`;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Looks on PATH, unless NAME_BIN names the program or its folder. */
export function findProgram(name: string): string | undefined {
  const { [variableOf(name)]: named, PATH = '' } = process.env;
  const onPath = [name, ...(OTHER_NAMES[name] ?? [])].flatMap((file) =>
    PATH.split(delimiter).map((folder) => join(folder, file)),
  );
  return (named ? [named, join(named, name)] : onPath).find(isFile);
}

export function whyMissing(name: string): string | undefined {
  return findProgram(name) ? undefined : `Put ${name} on PATH or in ${variableOf(name)}.`;
}

export function announceSkip(name: string, why: string): void {
  // Straight to stderr, since Jest can be told to hide the console.
  process.stderr.write(`\n*** SKIPPED, NOT PASSED: ${name}\n*** ${why}\n\n`);
}

/** `describe`, or a skip that says what is in the way. */
export function describeUnless(obstacle: string | undefined, name: string, body: () => void): void {
  if (obstacle === undefined) return describe(name, body);
  announceSkip(name, obstacle);
  describe.skip(name, body);
}

export function describeWith(program: string, name: string, body: () => void): void {
  describeUnless(whyMissing(program), name, body);
}
