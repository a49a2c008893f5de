import type { AssetText } from '../../protocol/asset';

export interface FieldTags {
  /** The first is the one that is written. The others are read if it is empty. */
  xmp: string[];
  /** With the most bytes that the standard allows, at which editors cut it. */
  iim?: [tag: string, maxBytes: number];
  exif?: string;
}

/** A file has both a headline and a title. The asset's title is the first that it has. */
export type Field = Exclude<keyof AssetText, 'takenAt'> | 'headline';

const place = (own: string, part: string): string[] => [
  own,
  `XMP-iptcExt:LocationShown${part}`,
  `XMP-iptcExt:LocationCreated${part}`,
];

/** A text in several languages has a tag for each, such as `Title-de`, if none is the default. */
const inAnyLanguage = (tag: string): string[] => [tag, `${tag}-*`];

export const FIELDS: Record<Field, FieldTags> = {
  headline: { xmp: ['XMP-photoshop:Headline'], iim: ['Headline', 256] },
  title: { xmp: inAnyLanguage('XMP-dc:Title'), iim: ['ObjectName', 64] },
  caption: {
    xmp: inAnyLanguage('XMP-dc:Description'),
    iim: ['Caption-Abstract', 2000],
    exif: 'ImageDescription',
  },
  keywords: { xmp: ['XMP-dc:Subject'], iim: ['Keywords', 64] },
  creator: { xmp: ['XMP-dc:Creator'], iim: ['By-line', 32], exif: 'Artist' },
  credit: { xmp: ['XMP-photoshop:Credit'], iim: ['Credit', 32] },
  copyright: {
    xmp: inAnyLanguage('XMP-dc:Rights'),
    iim: ['CopyrightNotice', 128],
    exif: 'Copyright',
  },
  instructions: { xmp: ['XMP-photoshop:Instructions'], iim: ['SpecialInstructions', 256] },
  usageTerms: { xmp: inAnyLanguage('XMP-xmpRights:UsageTerms') },
  event: { xmp: inAnyLanguage('XMP-iptcExt:Event') },
  location: { xmp: place('XMP-iptcCore:Location', 'Sublocation'), iim: ['Sub-location', 32] },
  city: { xmp: place('XMP-photoshop:City', 'City'), iim: ['City', 32] },
  state: { xmp: place('XMP-photoshop:State', 'ProvinceState'), iim: ['Province-State', 32] },
  country: {
    xmp: place('XMP-photoshop:Country', 'CountryName'),
    iim: ['Country-PrimaryLocationName', 64],
  },
  people: { xmp: ['XMP-iptcExt:PersonInImage', 'XMP-iptcExt:PersonInImageName'] },
  jobId: {
    xmp: ['XMP-photoshop:TransmissionReference'],
    iim: ['OriginalTransmissionReference', 32],
  },
  digitalSourceType: { xmp: ['XMP-iptcExt:DigitalSourceType'] },
};

/** Image generators state the source type in their Content Credentials alone. */
export const SIGNED_SOURCE_TYPE = 'JUMBF:ActionsDigitalSourceType';

export const TEXT_TAGS = [
  ...['XMP-dc', 'XMP-photoshop', 'XMP-iptcCore', 'XMP-iptcExt', 'IPTC'].map((all) => `${all}:all`),
  ...['XMP-xmpRights:UsageTerms*', 'DateTimeOriginal', 'OffsetTimeOriginal', SIGNED_SOURCE_TYPE],
  ...['ImageDescription', 'Artist', 'Copyright', 'Make', 'Model'].map((name) => `EXIF:${name}`),
  ...['IPTCDigest', 'CurrentIPTCDigest', 'FileType'],
].map((tag) => `-${tag}`);
