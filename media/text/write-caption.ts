import { isUtf8 } from 'node:buffer';
import { constants, copyFile, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type FileCaption, SIDECAR_MAKER } from '../../protocol/caption';
import { sourceTypeNamed, sourceTypeUri } from '../../protocol/source-type';
import { withTempFolder } from '../../support/temp-folder';
import { isCameraFile } from '../containers/sniff';
import { CREDENTIAL_TAGS, isSigned } from '../credentials';
import { assignment, readTags, type Tag, valuesOf, writeTags } from '../exiftool';
import { pictureOf, pictureTags } from '../picture-hash';
import { Blocks, withPlainBreaks } from './blocks';
import { printable } from './characters';
import { spellsOut, wellFormedDate } from './dates';
import { type Field, FIELDS, TEXT_TAGS } from './fields';

/** `same` if the file said it already, and `sidecar` if the file has to stay as it is. */
export type Captioning = 'same' | 'written' | 'sidecar';

const EMPTY_SIDECAR = `<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF>
</x:xmpmeta>`;

/** Where Windows, PNG and older programs keep copies. Some systems would prefer such a copy. */
const COPIES: Partial<Record<Field, string[]>> = {
  title: ['EXIF:XPTitle', 'PNG:Title'],
  caption: [
    ...['EXIF:XPTitle', 'EXIF:XPSubject', 'EXIF:XPComment', 'PNG:Description'],
    ...[
      'EXIF:UserComment',
      'XMP-exif:UserComment',
      'XMP-tiff:ImageDescription',
      'XMP-acdsee:Notes',
    ],
  ],
  keywords: ['EXIF:XPKeywords', 'XMP-lr:HierarchicalSubject', 'XMP-microsoft:LastKeywordXMP'],
  creator: ['EXIF:XPAuthor', 'PNG:Author', 'XMP-tiff:Artist'],
  copyright: ['PNG:Copyright', 'XMP-tiff:Copyright'],
};

const WANTED = [
  ...TEXT_TAGS,
  ...CREDENTIAL_TAGS,
  ...Object.values(COPIES).flatMap((tags) => tags.map((tag) => `-${tag}`)),
];

async function readWanted(path: string): Promise<Tag[] | undefined> {
  return readTags(path, [...WANTED, ...(await pictureTags(path))]);
}

/** As a reader would find them. */
function textsOf(caption: FileCaption, field: Field): string[] {
  const value = caption[field === 'headline' ? 'title' : field] ?? [];
  return [value].flat().flatMap((text) => printable(text).trim() || []);
}

function fieldsIn(caption: FileCaption): Field[] {
  return (Object.keys(FIELDS) as Field[]).filter((field) => field in caption);
}

/** Whether XMP and IIM each say this or nothing, and some block says it. */
function agrees(blocks: Blocks, caption: FileCaption, field: Field): boolean {
  const own = field === 'title' && blocks.best('headline').length > 0 ? 'headline' : field;
  const texts = textsOf(caption, field);
  const spelled = (found: string[]): string => {
    const names =
      field === 'digitalSourceType' ? found.map((one) => sourceTypeNamed(one) ?? '') : found;
    return withPlainBreaks([...new Set(names)].join(', '));
  };
  return (
    spelled(blocks.best(own)) === spelled(texts) &&
    (blocks.xmp(own).length === 0 || spelled(blocks.xmp(own)) === spelled(texts)) &&
    (blocks.iim(own).length === 0 || blocks.iimAgrees(own, texts))
  );
}

function hasTime(blocks: Blocks, { takenAt }: FileCaption): boolean {
  const [wanted, found] = [takenAt && wellFormedDate(takenAt), blocks.takenAt()];
  if (!wanted) return true;
  return found !== null && (spellsOut(found, wanted) || spellsOut(wanted, found));
}

function says(tags: readonly Tag[], caption: FileCaption): boolean {
  const blocks = new Blocks(tags);
  const hasText = fieldsIn(caption).every((field) => agrees(blocks, caption, field));
  return hasText && hasTime(blocks, caption);
}

/** The fields in which a file that says this caption has further text, somewhere. */
function furtherFields(tags: readonly Tag[], caption: FileCaption): Field[] {
  const blocks = new Blocks(tags);
  const withoutXmpAndIim = new Blocks(tags.filter(({ block }) => !/XMP|IPTC/.test(block)));
  return (Object.keys(FIELDS) as Field[]).filter((field) =>
    [blocks, withoutXmpAndIim].some((some) => {
      const found = withPlainBreaks(some.best(field).join(', '));
      if (field === 'digitalSourceType') return found !== '' && !(field in caption);
      return found !== '' && found !== withPlainBreaks(textsOf(caption, field).join(', '));
    }),
  );
}

interface Copy {
  /** The hash of its image data. */
  picture: string;
  says(caption: FileCaption): boolean;
  saysBesides(caption: FileCaption): Field[];
}

/** `undefined` for a file that is no photo. */
export async function readCopy(path: string): Promise<Copy | undefined> {
  if (!(await isCameraFile(path))) return undefined;
  const tags = (await readWanted(path)) ?? [];
  const picture = await pictureOf(path, tags);
  if (picture === undefined) return undefined;
  return {
    picture,
    says: (caption) => says(tags, caption),
    saysBesides: (caption) => furtherFields(tags, caption),
  };
}

function setting(tag: string, texts: string[]): string[] {
  return (texts.length > 0 ? texts : ['']).map((text) => assignment(tag, text));
}

function fieldAssignments(blocks: Blocks, caption: FileCaption, field: Field): string[] {
  const {
    xmp: [xmp = '', ...fallbacks],
    iim,
    exif,
  } = FIELDS[field];
  const { digitalSourceType: source } = caption;
  const texts =
    field === 'digitalSourceType' && source ? [sourceTypeUri(source)] : textsOf(caption, field);
  const args = [...setting(xmp, texts), ...(iim ? setting(`IPTC:${iim[0]}`, texts) : [])];
  if (agrees(blocks, caption, field === 'headline' ? 'title' : field)) return args;

  // A block that need not change is left alone, since ExifTool refuses to rewrite a damaged one.
  const isThere = (tag: string): boolean =>
    !tag.endsWith('*') && valuesOf(blocks.tags, tag).length > 0;
  const outdated = [...fallbacks, ...(COPIES[field] ?? [])].filter(isThere);
  const hasExif = exif !== undefined && isThere(`EXIF:${exif}`);
  return [
    ...outdated.map((tag) => `-${tag}=`),
    ...args,
    ...(hasExif ? setting(`EXIF:${exif}`, texts) : []),
  ];
}

/** IIM has a day and a time with its zone, in two fields. */
function timeAssignments(time: string, xmp: string, iim: [day: string, clock: string]): string[] {
  const [day = '', clock = ''] = time.split('T');
  const zoned = /[Z+-]/.test(clock) ? clock.replace(/(\.\d+)?Z$/, '+00:00') : '';
  return [
    `-${xmp}=${day.replaceAll('-', ':')} ${clock}`.trim(),
    `-IPTC:${iim[0]}=${day.length === 10 ? day.replaceAll('-', ':') : ''}`,
    `-IPTC:${iim[1]}=${zoned}`,
  ];
}

function assignments(tags: readonly Tag[], caption: FileCaption): string[] {
  const blocks = new Blocks(tags);
  // Beside a headline that is still right, the title is the photographer's own reference.
  const keepsTitle = blocks.best('headline').length > 0 && agrees(blocks, caption, 'title');
  const fields = fieldsIn(caption).filter((field) => !(field === 'title' && keepsTitle));
  const { takenAt, embargo } = caption;
  return [
    ...['headline' as const, ...fields].flatMap((field) =>
      fieldAssignments(blocks, caption, field),
    ),
    ...(takenAt && !hasTime(blocks, caption)
      ? timeAssignments(takenAt, 'XMP-photoshop:DateCreated', ['DateCreated', 'TimeCreated'])
      : []),
    ...(embargo
      ? timeAssignments(embargo, 'XMP-pur:EmbargoDate', ['ReleaseDate', 'ReleaseTime'])
      : []),
  ];
}

/** The IIM becomes UTF-8, so its other fields are converted if they are not that yet. */
function conversion(tags: readonly Tag[], args: string[]): string[] {
  const isConverted = tags.every(({ block, values }) => block !== 'IPTC' || values.every(isUtf8));
  const written = args.flatMap(
    (arg) => /^-IPTC:[\w-]+(?==)/.exec(arg)?.map((tag) => `-${tag}`) ?? [],
  );
  return [
    ...(isConverted ? ['-charset', 'iptc=utf8'] : ['-tagsFromFile', '@', '-IPTC:all', ...written]),
    '-IPTC:CodedCharacterSet=UTF8',
  ];
}

/** Gives a photo this caption, in place, if it then reads back right and its image data is the same. */
export async function writeCaption(path: string, caption: FileCaption): Promise<Captioning> {
  const before = await readWanted(path);
  if (before && says(before, caption)) return 'same';
  if (!before || isSigned(before)) return 'sidecar';

  const args = assignments(before, caption);
  const copy = `${path}-captioned`;
  try {
    await copyFile(path, copy, constants.COPYFILE_FICLONE);
    // The digest is of the old IIM, and would make the new XMP look outdated.
    await writeTags(copy, [...conversion(before, args), ...args, '-Photoshop:IPTCDigest=']);
    const after = await readWanted(copy);
    const [was, is] = [await pictureOf(path, before), await pictureOf(copy, after)];
    if (is === undefined || is !== was || !after || !says(after, caption)) return 'sidecar';
    await rename(copy, path);
    return 'written';
  } finally {
    await rm(copy, { force: true });
  }
}

/** An XMP file with this caption. */
export function sidecarFor(caption: FileCaption): Promise<Buffer> {
  return withTempFolder(async (folder) => {
    const path = join(folder, 'caption.xmp');
    await writeFile(path, EMPTY_SIDECAR);
    const args = assignments([], caption).filter((arg) => arg.startsWith('-XMP'));
    if (!(await writeTags(path, [...args, `-XMPToolkit=${SIDECAR_MAKER}`])))
      throw new Error('ExifTool could not write a sidecar');
    return readFile(path);
  });
}
