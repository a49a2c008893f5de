import { CommandError, EXIT } from '../../exit';
import { UnreachableError } from '../../../client';

/** The usual advice is about gateways, of which blind matching has none. */
export async function explainingOutage<T>(work: Promise<T>, advice: string): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    throw new CommandError('unreachable', `${error.message}\n${advice}`, EXIT.unreachable);
  }
}
