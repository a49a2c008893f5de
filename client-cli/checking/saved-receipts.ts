import { decodeText } from '../../support/text';

const RECEIPT_FIELDS = ['request', 'termsHash', 'licence', 'customer', 'issuedAt'];

/** A few fields are enough, so that a damaged receipt is reported as that. */
function looksLikeReceipt(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return RECEIPT_FIELDS.filter((field) => field in value).length >= 3;
}

/** Whether a file that begins like this could be JSON, in any of the encodings that are read. */
export function mayBeJson(start: Buffer): boolean {
  // A pipe can end its first chunk inside a character or a byte-order mark.
  if (start.length < 4) return true;
  return /^\s*([[{]|$)/.test(decodeText(start.subarray(0, 256)));
}

/**
 * The receipts in a file: one, a list, a page, or one after another, on a line each or spread out.
 * `undefined` if it is not JSON throughout.
 */
export function receiptsIn(bytes: Buffer): unknown[] | undefined {
  let values: unknown[];
  try {
    values = topLevelValues(decodeText(bytes)).map((json): unknown => JSON.parse(json));
  } catch {
    return undefined;
  }
  const items = values.flatMap((value) => {
    const page = (value as { items?: unknown } | null)?.items;
    // A receipt with `items` added is not a page, or those would be checked in its place.
    return Array.isArray(page) && !looksLikeReceipt(value) ? (page as unknown[]) : value;
  });
  return items.some(looksLikeReceipt) ? items : [];
}

/** Cuts after each outermost closing bracket. `JSON.parse` then judges the pieces. */
function topLevelValues(text: string): string[] {
  const values: string[] = [];
  let [start, depth, isInString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (isInString && character === '\\') at++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      values.push(text.slice(start, at + 1));
      start = at + 1;
    }
  }
  const rest = text.slice(start);
  return rest.trim() === '' ? values : [...values, rest];
}
