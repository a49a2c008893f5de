/** What a photo's text may be in if it is not UTF-8 and names no encoding. The first is assumed. */
export const ENCODINGS = {
  'windows-1252': 'Western European',
  'windows-1250': 'Central European',
  'iso-8859-2': 'Central European (ISO)',
  'windows-1257': 'Baltic',
  'windows-1251': 'Cyrillic',
  'koi8-r': 'Cyrillic (KOI8)',
  'windows-1253': 'Greek',
  'windows-1254': 'Turkish',
  'windows-1255': 'Hebrew',
  'windows-1256': 'Arabic',
  'windows-1258': 'Vietnamese',
  'windows-874': 'Thai',
  macintosh: 'Mac OS Roman',
  shift_jis: 'Japanese',
  'euc-kr': 'Korean',
  gbk: 'Chinese, simplified',
  big5: 'Chinese, traditional',
} as const;
export type Encoding = keyof typeof ENCODINGS;

/** The standard name for any label of an encoding, such as `cp1250` or `Latin1`. */
export function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return label;
  }
}
