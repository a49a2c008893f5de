export function messageOf(error: unknown): string {
  // Not `instanceof Error`, which is false for an error from another realm.
  const hasMessage = typeof error === 'object' && error !== null && 'message' in error;
  return String(hasMessage ? error.message : error);
}
