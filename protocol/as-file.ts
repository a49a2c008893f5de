/** How a refusal of a photo ends when its bytes could still be sold. It names a field of the form. */
export const AS_FILE = 'with kind=file.';

/** For a client whose users choose the kind in some other way. */
export function rewordAsFile(detail: string, ending: string): string {
  return detail.endsWith(AS_FILE) ? detail.slice(0, -AS_FILE.length) + ending : detail;
}
