import { resolve } from 'node:path';
import type { z } from 'zod';
import type { Changes } from '../../client';
import { type Asset, AssetText, FileName, Licence } from '../../protocol/asset';
import { type AssetChange, CorrectionBody } from '../../protocol/http/desk-inputs';
import { GpsChoice, TypedSourceType } from '../../protocol/http/inputs';
import { changesFor, keepsName, type Replacement, replacer } from '../../protocol/many-changes';
import { Price, typed, TypedInstant } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { TEXT_NAMES } from '../../protocol/text-labels';
import { argument, flagOf, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import { openSession, sendOnce } from '../shared/session';
import { fields } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { changeMany, type ManyOptions, onlyId } from './many';
import { differences, versionDetails } from './view';

const LISTS = ['keywords', 'people'] as const;
const TEXTS = AssetText.keyof().exclude([...LISTS, 'digitalSourceType']).options;
const CLEARABLE = [...TEXT_NAMES, 'embargo', ...Licence.options] as const;
type Clearable = (typeof CLEARABLE)[number];

interface CorrectOptions
  extends ManyOptions, Partial<Record<Exclude<Clearable, (typeof LISTS)[number]>, string>> {
  keywords?: string[];
  people?: string[];
  gps?: string;
  topic?: string[];
  clear?: string[];
  file?: string;
  fileName?: string;
  reason?: string;
  replace?: string;
  with?: string;
}

export function correct(options: CorrectOptions, given: string[]): Promise<void> {
  const id = onlyId(options, given);
  const replacement = replacementAsked(options);
  const changes = changesAsked(options);
  if (id !== undefined && !replacement) return correctOne(options, id, changes);

  const { file, gps, reason, ...common } = changes;
  if ((file ?? common.fileName) !== undefined) {
    throw new UsageError('--file and --file-name are for one asset, and not for --replace.');
  }
  return changeMany(options, given, {
    verb: 'Correct',
    done: 'corrected',
    changeOf(asset) {
      const own = changesFor(asset, common, replacement);
      return own && { action: 'correct', asset: asset.id, ...own, reason, basedOn: asset.version };
    },
    renamed: (event) => common.event ?? (replacement ? replacer(replacement)(event) : event),
    caution: (asset) =>
      replacement && keepsName(asset, replacement)
        ? `keeps ${quoted(replacement.old)} in lower case, or as part of another name.`
        : undefined,
    details: (asset, change) => fields(differences(afterwards(asset, change), asset)),
  });
}

function afterwards(asset: Asset, change: AssetChange): Asset {
  if (change.action !== 'correct') return asset;
  return { ...asset, ...change, prices: { ...asset.prices, ...change.prices } };
}

function replacementAsked({ replace, with: wanted }: CorrectOptions): Replacement | undefined {
  if ((replace ?? wanted) === undefined) return undefined;
  if (replace === undefined || wanted === undefined) {
    throw new UsageError('--replace and --with go together.');
  }
  const Name = AssetText.shape.event.unwrap();
  return {
    old: argument(Name, replace.trim(), '--replace'),
    new: argument(Name, wanted.trim(), '--with'),
  };
}

async function correctOne(options: CorrectOptions, id: string, changes: Changes): Promise<void> {
  const session = await openSession(options);
  const { created, asset, warnings } = await sendOnce(
    session,
    ['correct', id, changes],
    (request) => session.client.correct(id, changes, request),
  );
  for (const text of warnings) note({ text, style: 'caution' });
  // A repeated request gets its original reply, and the asset may have changed since.
  const latest = await session.client.asset(id).catch(() => asset);
  if (latest.version > asset.version) {
    const text = `That was done as version ${asset.version}, but ${id} has since changed and is at version ${latest.version}. Look at it, and run this again if it is still wanted.`;
    note({ text, style: 'caution' });
    printResult(options, latest);
    return;
  }
  if (!created) {
    const isHeld = warnings.some((warning) => warning.startsWith('The new file is held'));
    const text = `${isHeld ? '' : `${id} is like that already. `}It stays at version ${asset.version}.`;
    printResult(options, asset, { text, style: 'caution' });
    return;
  }
  const text = `${id} is now version ${asset.version}.`;
  // The correction is made, so failing to fetch what it replaced must not fail the command.
  const before = options.json
    ? undefined
    : await session.client.asset(id, { version: asset.version - 1 }).catch(() => undefined);
  printResult(options, asset, { text, style: 'good' }, ...versionDetails(asset, before));
}

function split(lists: string[]): string[] {
  return lists.flatMap((list) => list.split(',').map((word) => word.trim())).filter(Boolean);
}

function clearedFields(options: CorrectOptions): Clearable[] {
  return split(options.clear ?? []).map((name) => {
    const field = CLEARABLE.find(
      (one) => one === name || flagOf(one) === `--${name.toLowerCase()}`,
    );
    if (field === undefined) {
      const known = CLEARABLE.map((one) => flagOf(one).slice(2)).join(', ');
      throw new UsageError(`--clear cannot remove ${quoted(name)}. It takes: ${known}.`);
    }
    if (options[field] !== undefined) {
      throw new UsageError(`Either give ${flagOf(field)} or clear it, not both.`);
    }
    return field;
  });
}

function changesAsked(options: CorrectOptions): Changes {
  const cleared = clearedFields(options);
  const read = <T>(field: Clearable, schema: z.ZodType<T>, given: unknown): T | null | undefined =>
    cleared.includes(field) ? null : optional(schema, given, flagOf(field));

  const changes: Changes = {};
  // Only text is cleared by being empty: an unset shell variable must not lift an embargo.
  for (const field of TEXTS) {
    const text = options[field]?.trim();
    changes[field] = text === '' ? null : read(field, AssetText.shape[field], text);
  }
  for (const field of LISTS) {
    const items = read(field, AssetText.shape[field], options[field] && split(options[field]));
    changes[field] = items === null ? [] : items;
  }
  const source = options.digitalSourceType?.trim();
  changes.digitalSourceType =
    source === '' ? null : read('digitalSourceType', TypedSourceType, source);
  for (const licence of Licence.options) {
    const price = read(licence, typed(Price), options[licence]);
    if (price !== undefined) changes.prices = { ...changes.prices, [licence]: price };
  }
  changes.embargo = read('embargo', TypedInstant, options.embargo);
  changes.topics = argument(CorrectionBody.shape.topics, options.topic, '--topic');
  changes.fileName = optional(FileName, options.fileName, '--file-name');
  changes.file = options.file === undefined ? undefined : resolve(options.file);

  if (
    [options.replace, ...Object.values<unknown>({ ...changes })].every(
      (value) => value === undefined,
    )
  ) {
    throw new UsageError('Say what is to change, such as --caption, --editorial or --file.');
  }
  if (options.gps !== undefined && options.file === undefined) {
    throw new UsageError('--gps needs --file.');
  }
  changes.gps = optional(GpsChoice, options.gps, '--gps');
  return { ...changes, reason: argument(CorrectionBody.shape.reason, options.reason, '--reason') };
}
