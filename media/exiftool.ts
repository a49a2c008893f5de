import { spawn, spawnSync } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ExifTool, exiftoolPath } from 'exiftool-vendored';
import { KIB } from '../protocol/limits';
import { SetupError } from '../protocol/setup-error';
import { withTempFolder } from '../support/temp-folder';
import { EXIFTOOL_BYTES } from './memory';

/** One value or list that ExifTool found, as the file's own bytes. */
export interface Tag {
  /** The kind of block, such as `XMP`, `IPTC`, `EXIF` or `MakerNotes`. */
  block: string;
  /** The part of it, such as `XMP-dc` or `GPS`. */
  group: string;
  name: string;
  values: Buffer[];
}

const TIMEOUT_MS = 60_000;
/** Far more than any field that can be published. */
const MAX_VALUE_BYTES = 64 * KIB;

/**
 * Values come in hexadecimal. As JSON text, the keyword `1.10` would become a number, and what is
 * not UTF-8 would be lost.
 */
const AS_BYTES = [
  ...['-charset', 'iptc=utf8'],
  ...['-api', `Filter=$_ = "x" . unpack("H*", substr($_, 0, ${MAX_VALUE_BYTES}))`],
];

/** ExifTool waits for ever at the end of its input, so that end is made into its order to quit. */
const QUIT_AT_END = String.raw`open STDIN, q{cat; printf '\n-stay_open\nFalse\n' |}; exec $^X, @ARGV`;

let running: Promise<ExifTool> | undefined;

async function start(): Promise<ExifTool> {
  const options = {
    ...{ maxProcs: 1, taskRetries: 0, taskTimeoutMillis: TIMEOUT_MS, useMWG: false },
    ...{ minDelayBetweenSpawnMillis: 0, checkPerl: false },
  };
  if (process.platform === 'win32') return new ExifTool(options);
  if (spawnSync('perl', ['-e', 'use Digest::SHA']).status !== 0) {
    throw new SetupError(
      'Perl is missing, and ExifTool needs it to read and write photos. Install the package "perl".',
    );
  }
  const command = [
    ...['-c', `ulimit -d ${EXIFTOOL_BYTES / KIB}; exec perl "$@"`, 'sh', '-e', QUIT_AT_END],
    ...[await exiftoolPath(), '-config', '', '-stay_open', 'True', '-@', '-'],
  ];
  // In a group of its own, so that Ctrl-C lets the files that are under way finish.
  const env = { PATH: process.env.PATH, LANG: 'C' };
  const processFactory = (): ReturnType<typeof spawn> =>
    spawn('sh', command, { env, detached: true });
  return new ExifTool({ ...options, processFactory });
}

function exiftool(): Promise<ExifTool> {
  return (running ??= start());
}

/** ExifTool takes one argument a line, so a path with a line break goes by a link. */
async function withPlainPath<T>(path: string, use: (path: string) => Promise<T>): Promise<T> {
  if (!/[\r\n]/.test(resolve(path))) return use(path);
  return withTempFolder(async (folder) => {
    await symlink(resolve(path), join(folder, 'link'));
    return use(join(folder, 'link'));
  });
}

/** `wanted` are ExifTool's arguments. `undefined` if it ran out of time or memory, or gave up. */
export async function readTags(path: string, wanted: string[]): Promise<Tag[] | undefined> {
  const tool = await exiftool();
  const readArgs = [
    ...AS_BYTES,
    '-api',
    'ExtendedXMP=2',
    '-G:0:1:4',
    '-a',
    '-e',
    '-Warning',
    '-Error',
    ...wanted,
  ];
  const found = await withPlainPath(path, (plain) =>
    tool.readRaw(plain, { readArgs, useMWG: false, ignoreMinorErrors: false }),
  ).catch(() => undefined);
  if (!found) return undefined;
  // Of two tags with one name, the one that ExifTool prefers has no copy number.
  const isCopy = ([key]: [string, unknown]): number => Number(key.includes(':Copy'));
  return Object.entries(found)
    .sort((a, b) => isCopy(a) - isCopy(b))
    .flatMap(([key, value]) => {
      const [block = '', group = '', , name] = key.split(':');
      const values = [value].flat().map((hex) => Buffer.from(String(hex).slice(1), 'hex'));
      return name === undefined ? [] : [{ block, group, name, values }];
    });
}

/** An argument that sets a tag to a user's text, or deletes it. */
export function assignment(tag: string, text: string): string {
  return `-${tag}=${text.replace(/[^\w.]/gu, (character) => `&#${character.codePointAt(0) ?? 0};`)}`;
}

/** Changes a file in place, or makes a new sidecar. Says whether ExifTool could. */
export async function writeTags(path: string, args: string[]): Promise<boolean> {
  const tool = await exiftool();
  return withPlainPath(path, (plain) => {
    const writeArgs = [`-overwrite_original${plain === path ? '' : '_in_place'}`, ...args];
    return tool.write(plain, {}, { writeArgs, useMWG: false, ignoreMinorErrors: true });
  }).then(
    () => true,
    () => false,
  );
}

/** The values of the first tag of this name that has any. `GROUP:Name` may end in `*`. */
export function valuesOf(tags: readonly Tag[], wanted: string): Buffer[] {
  const [group, name = ''] = wanted.split(':');
  const isNamed = (tag: Tag): boolean =>
    name.endsWith('*') ? tag.name.startsWith(name.slice(0, -1)) : tag.name === name;
  const hasText = (tag: Tag): boolean => tag.values.some((value) => /[^\s\0]/.test(String(value)));
  const isInGroup = (tag: Tag): boolean => tag.group === group || tag.block === group;
  return tags.find((tag) => isInGroup(tag) && isNamed(tag) && hasText(tag))?.values ?? [];
}

/** For a tag that is plain ASCII. Empty if there is none. */
export function textOf(tags: readonly Tag[], wanted: string): string {
  return valuesOf(tags, wanted).join(' ');
}
