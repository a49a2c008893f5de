const anyOf = (flags: string, ...patterns: string[]): RegExp =>
  new RegExp(`^(${patterns.join('|')})$`, flags);

/** What no person writes. Editors copy it from EXIF into XMP and sidecars. */
const BRANDING = anyOf(
  '',
  String.raw`([A-Z]+ ){0,2}DIGITAL (STILL )?CAMERA|KODAK .{0,30}(Camera|CAMERA|Cam)`,
  String.raw`(SONY|Minolta|EPSON|GE) DSC( [Pp]icture)?|SAMSUNG (CSC|CAMERA PICTURES|TECHWIN.*)`,
  String.raw`<[\w ,/#-]*(Digimax|Samsung|KENOX|VLUU)[^>]*>|DCF [\d.]+|Exif_JPEG_\w+`,
  String.raw`DCIM[\\/][\w\\/.]+|LEAD Technologies Inc\..*|My beautiful picture`,
  String.raw`(Created with|File written by|Processed with) (The )?(GIMP|Adobe|VSCO).*`,
);

/** What a person might write, but is a camera's if EXIF has it: a frame, a mode or a placeholder. */
const FILLER = anyOf(
  'i',
  String.raw`[a-z_]{0,5}\d{3,}[a-z]?(\.jpg)?|default|image|picture|untitled|jpeg(-image)?`,
  String.raw`digital (camera|image|photo)|binary comment|null`,
  // The shooting modes of Huawei's phones.
  String.raw`(bsh|btf|bty|cof|dav|edf|fbt|hdr|hdrpl|mde|nor|ozedf|oznor|ptr|rbt|rpt|sdr)(_\w+)?`,
);

export interface Camera {
  make: string;
  model: string;
  /** What its EXIF has in the place of a caption. */
  description: string;
}

export function isBoilerplate(text: string, { make, model, description }: Camera): boolean {
  const plain = (words: string): string => words.replace(/\s+/g, ' ').trim();
  if (BRANDING.test(plain(text))) return true;
  if (plain(text) !== plain(description)) return false;
  const names = [make, make.split(' ')[0] ?? '', model, `${make} ${model}`];
  const isName = names.some((name) => plain(name).toLowerCase() === plain(text).toLowerCase());
  return isName || FILLER.test(text);
}
