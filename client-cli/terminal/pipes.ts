let readerLeft = false;

/**
 * When a reader such as `head` leaves, further output is dropped. The command is not ended, since
 * it may be half way through publishing or buying.
 */
export function tolerateClosedPipes(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (readerLeft) return;
    readerLeft = true;
    if (error.code === 'EPIPE') return;
    process.stderr.write(`The output could not be written: ${error.message}\n`);
    process.exitCode ||= 1;
  });
}

export function stdoutIsOpen(): boolean {
  return !readerLeft;
}
