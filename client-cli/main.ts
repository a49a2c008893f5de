#!/usr/bin/env node
import { CommanderError } from 'commander';
import { keepingExcludedWords } from './browsing/flags';
import { createProgram } from './program';
import { EXIT } from './shared/exit';
import { tolerateClosedPipes } from './terminal/pipes';

async function main(args: string[]): Promise<void> {
  tolerateClosedPipes();
  const program = createProgram();
  try {
    // After a command, `--version` names a version of an asset.
    const given = args[0] === '--version' ? ['-V'] : keepingExcludedWords(program, args);
    await program.parseAsync(given, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
      return;
    }
    const { reportFailure } = await import('./shared/failure.js');
    process.exitCode = reportFailure(error, program.opts());
  }
}

void main(process.argv.slice(2));
