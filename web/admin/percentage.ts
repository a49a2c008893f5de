const WHOLE = 10_000;

/** Works on the digits, since 0.29 * 100 is not 29. `undefined` unless it is 0 to 100 in hundredths. */
export function basisPointsOf(percentage: string): number | undefined {
  const match = /^(?=[.,]?\d)(\d{0,3})(?:[.,](\d{1,2}))?\s*%?$/.exec(percentage.trim());
  if (!match) return undefined;
  const [, whole = '', hundredths = ''] = match;
  const basisPoints = Number(whole + hundredths.padEnd(2, '0'));
  return basisPoints <= WHOLE ? basisPoints : undefined;
}

export const percentageOf = (basisPoints: number): string => String(basisPoints / 100);
