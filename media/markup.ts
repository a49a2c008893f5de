import { printable } from './text/characters';

/** Keeps a user's text as text in XML, and in Pango's markup. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
