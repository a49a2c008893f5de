export const POSITION_REMOVED = 'Its GPS position was removed, so buyers do not get it.';

const POSITION_UNTOUCHED =
  'If the asset was published with its GPS position, buyers still get that. Replace its file to remove it.';

/** For her own picture in another file, which does not take the place of the asset's. */
export function forRefiling(warnings: readonly string[]): string[] {
  return warnings.map((warning) => (warning === POSITION_REMOVED ? POSITION_UNTOUCHED : warning));
}
