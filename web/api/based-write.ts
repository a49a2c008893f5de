import { Refusal } from './refusal';

interface Present<Basis> {
  basedOn: Basis;
  /** In words, each thing that is no longer as it was read. */
  changes: string[];
}

export type Write<Basis> = <T>(send: (basedOn: Basis) => Promise<T>) => Promise<T>;

/**
 * Writes for one open form. If what it read has changed, she is told how, keeps what she typed, and
 * may save again.
 */
export function basedWrite<Basis>(
  read: Basis,
  reread: () => Promise<Present<Basis>>,
): Write<Basis> {
  let basis = read;
  return async (send) => {
    try {
      return await send(basis);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'version_changed') throw error;
      const { basedOn, changes } = await reread();
      basis = basedOn;
      if (changes.length === 0) return send(basis);
      const message = `Nothing was saved, since this was changed elsewhere. ${changes.join(' ')} Save again if yours should replace that.`;
      throw new Refusal(error.code, message, error.problem);
    }
  };
}

/** A sentence for each of the labelled values that differs. */
export function changesBetween<T>(
  before: T,
  now: T,
  labels: Partial<Record<keyof T, string>>,
  verb = 'is now',
): string[] {
  return (Object.keys(labels) as (keyof T)[]).flatMap((name) => {
    const [old, value] = [before, now].map((one) => [one[name] ?? []].flat().join(', '));
    return old === value ? [] : `${labels[name]} ${verb} ${value ? `“${value}”` : 'empty'}.`;
  });
}
