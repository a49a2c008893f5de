/**
 * Something that the operator must put right before a command can run: a port or folder in use, a
 * missing program, data from a newer version. Its message is shown as it is, with no stack.
 */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}
