import { parse } from 'node:path';
import type { Asset, Client } from '../../client';
import { safeFileName } from '../../client/safe-file-name';
import { typed, Version } from '../../protocol/scalars';
import { writeWholeFile } from '../../support/durable-file';
import { embargoField } from '../browsing/view';
import { idArgument, optional } from '../shared/arguments';
import { chooseDestination, type DestinationOptions } from '../shared/destination';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { fields } from '../terminal/layout';
import { type Line, printResult } from '../terminal/output';
import { fileSize } from '../terminal/units';

interface DownloadOptions extends GlobalOptions, DestinationOptions {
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
  const warning = fields([embargoField(embargo)]);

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
  const line = await saveOriginal(client, asset, path, options);
  const { bytes, sha256 } = asset;
  printResult(
    options,
    { asset: id, version: asset.version, path, bytes, sha256, embargo },
    line,
    ...warning,
  );
}

export function originalDestination(asset: Asset, options: DestinationOptions): Promise<string> {
  return chooseDestination(safeFileName(asset.fileName, asset.id), options);
}

/** Ctrl-C aborts the download instead of the process, so that its partial file is removed. */
export async function saveOriginal(
  client: Client,
  asset: Asset,
  path: string,
  { force }: DestinationOptions,
): Promise<Line> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    await client.download(asset, path, { overwrite: force, signal: interruption.signal });
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    throw new CommandError('cancelled', 'Cancelled. Nothing was saved.', EXIT.interrupted);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
  const text = `Saved ${path} (${fileSize(asset.bytes)}). Its SHA-256 matches the ledger.`;
  return { text, style: 'good' };
}
