import { parse } from 'node:path';
import type { Asset, Client } from '../../client';
import { type Delivery } from '../../client/download';
import { safeFileName } from '../../client/safe-file-name';
import { type Offers } from '../../protocol/http/replies';
import { typed, Version } from '../../protocol/scalars';
import { writeWholeFile } from '../../support/durable-file';
import { embargoField, generatedField } from '../browsing/view';
import { idArgument, optional } from '../shared/arguments';
import { chooseDestination, type DestinationOptions } from '../shared/destination';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Field, fields } from '../terminal/layout';
import { type Line, printResult } from '../terminal/output';
import { fileSize } from '../terminal/units';

export interface SavingOptions extends DestinationOptions {
  original?: boolean;
}

interface DownloadOptions extends GlobalOptions, SavingOptions {
  version?: string;
  preview?: boolean;
}

export async function download(options: DownloadOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const version = optional(typed(Version), options.version, '--version');
  const { client } = await openSession(options);
  const shown = await client.offers(id);
  if (shown.asset.orderKey !== undefined) {
    const detail = `${id} is an encrypted scoop. "sealed buy" saves it, and charges a holder nothing.`;
    throw new CommandError('members_only', detail);
  }
  const isDefault = version === undefined && !options.preview;
  const asset = isDefault
    ? await assetToDeliver(client, shown)
    : await client.asset(id, { version });
  // The embargo that binds a licence is the latest version's.
  const { embargo } = shown.asset;
  const changed = options.preview ? undefined : fileChangeField(shown, asset);
  const warning = fields([generatedField(asset), embargoField(embargo), changed ?? ['', null]]);

  if (options.preview) {
    const name = safeFileName(`${parse(asset.fileName).name}-preview.jpg`, id);
    const path = await chooseDestination(name, options);
    const picture = await client.preview(id, { version: asset.version });
    await writeWholeFile(path, (file) => file.writeFile(picture), { overwrite: options.force });
    const saved = { asset: id, version: asset.version, path, bytes: picture.length, embargo };
    printResult(options, saved, `Saved the preview as ${path}`, ...warning);
    return;
  }
  const path = await originalDestination(asset, options);
  const { saved, lines } = await saveOriginal(client, asset, path, options);
  const result = {
    asset: id,
    version: asset.version,
    path,
    ...saved,
    embargo,
    warning: changed?.[1],
  };
  printResult(options, result, ...lines, ...warning);
}

/** The latest version, unless its file no longer shows what the caller bought. */
export async function assetToDeliver(client: Client, { asset, bought }: Offers): Promise<Asset> {
  return bought && !bought.isSimilar ? client.asset(asset.id, { version: bought.version }) : asset;
}

export function fileChangeField({ asset, bought }: Offers, saved: Asset): Field | undefined {
  if (!bought) return undefined;
  const what = bought.isSimilar ? 'a file that looks similar' : 'a DIFFERENT picture or file';
  const which =
    saved.sha256 === asset.sha256
      ? `This is the new one. For yours, add --version ${bought.version}`
      : `This is version ${saved.version}. For the new one, add --version ${asset.version}`;
  const text = `Since you bought version ${bought.version}, its seller has put ${what} in its place. ${which}`;
  return ['FILE CHANGED', text, 'alarm'];
}

export function originalDestination(asset: Asset, options: DestinationOptions): Promise<string> {
  return chooseDestination(safeFileName(asset.fileName, asset.id), options);
}

/** Ctrl-C aborts the download instead of the process, so that its partial file is removed. */
export async function saveOriginal(
  client: Client,
  asset: Asset,
  path: string,
  { force, original }: SavingOptions,
): Promise<{ saved: Delivery; lines: Line[] }> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  const how = { overwrite: force, resume: true, signal: interruption.signal };
  const { bytes, sha256 } = asset;
  let saved: Delivery = { bytes, sha256, captioned: false, sidecar: null };
  try {
    if (original) await client.download(asset, path, how);
    else saved = await client.deliver(asset, path, how);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    throw new CommandError('cancelled', 'Cancelled. Nothing was saved.', EXIT.interrupted);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
  const check = saved.captioned
    ? 'It matched the ledger, and was then given the present caption.'
    : 'Its SHA-256 matches the ledger.';
  const lines: Line[] = [
    { text: `Saved ${path} (${fileSize(saved.bytes)}). ${check}`, style: 'good' },
  ];
  if (saved.sidecar !== null) {
    const text = `The file cannot be changed, so its present caption is in ${saved.sidecar}`;
    lines.push({ text, style: 'caution' });
  }
  return { saved, lines };
}
