import { parse } from 'node:path';
import type { Asset, Client } from '../../client';
import { type Delivery } from '../../client/download';
import { safeFileName } from '../../client/safe-file-name';
import { typed, Version } from '../../protocol/scalars';
import { writeWholeFile } from '../../support/durable-file';
import { embargoField, generatedField } from '../browsing/view';
import { idArgument, optional } from '../shared/arguments';
import { chooseDestination, type DestinationOptions } from '../shared/destination';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { fields } from '../terminal/layout';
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
  const asset = await client.asset(id, { version });
  // A licence covers every version, and the embargo that binds it is the latest one's.
  const { embargo } = version === undefined ? asset : await client.asset(id);
  const warning = fields([generatedField(asset), embargoField(embargo)]);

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
  const result = { asset: id, version: asset.version, path, ...saved, embargo };
  printResult(options, result, ...lines, ...warning);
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
