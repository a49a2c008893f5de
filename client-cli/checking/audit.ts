import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { embeddedLedgerDir } from '../../gateway/data-folder';
import { ledgerFileIn } from '../../network/embedded/ledger-file';
import type { MarketAddress } from '../../network/fabric/market-address';
import * as auditing from '../../operator/audit';
import { readManifest, snapshotName } from '../../operator/backup/manifest';
import { parseJson } from '../../protocol/parse';
import { SetupError } from '../../protocol/setup-error';
import type { OriginalsReader } from '../../store/originals-reader';
import { decodeText } from '../../support/text';
import { type ConnectionFlags, marketAddress } from '../network/connection';
import { refuseEmpty } from '../shared/arguments';
import { EXIT, UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { note, printResult } from '../terminal/output';
import { number } from '../terminal/units';
import { auditLines } from './audit-view';

interface AuditFlags extends GlobalOptions, ConnectionFlags {
  data?: string;
  network?: string;
  against?: string;
  originals?: boolean;
  store?: string;
  backupStore?: string;
  storeKey?: string;
}

const DEFAULT_DATA_DIR = './data';
const PROGRESS_MS = 5000;

export async function audit(flags: AuditFlags): Promise<void> {
  refuseEmpty(flags);
  // As for `serve`, a network wins over --data, which is then only a gateway's own folder.
  const address = marketAddress(flags, flags.network, '--network');
  const dataDir = flags.data ?? DEFAULT_DATA_DIR;
  const against = flags.against === undefined ? undefined : await readReport(flags.against);
  const source = await (address ? fabricSource(address) : embeddedSource(dataDir));
  let originals: OriginalsReader | undefined;
  try {
    if (flags.originals)
      originals = await openOriginals(flags, address ? address.network : dataDir);
  } catch (error) {
    source.close();
    throw error;
  }
  const report = await auditing
    .audit(source, {
      against,
      inspectOriginal: originals?.inspect,
      onProgress: flags.json ? undefined : progressNotes(),
    })
    .finally(() => originals?.close());
  printResult(flags, report, ...auditLines(report, against !== undefined));
  if (!report.ok) process.exitCode = EXIT.refused;
}

async function embeddedSource(dataDir: string): Promise<auditing.Source> {
  const backup = (await readManifest(dataDir))?.snapshot;
  const path = backup
    ? join(dataDir, snapshotName(backup.sha256))
    : ledgerFileIn(embeddedLedgerDir(dataDir));
  if (existsSync(path)) return new auditing.EmbeddedSource(path);
  throw new SetupError(
    `There is no embedded market in ${dataDir}. Check --data, or give --network or --connection-profile.`,
  );
}

async function fabricSource(address: MarketAddress): Promise<auditing.Source> {
  const { openFabricSource } = await import('../../operator/audit/fabric-source.js');
  return openFabricSource(address);
}

async function openOriginals(
  flags: AuditFlags,
  home: string | undefined,
): Promise<OriginalsReader> {
  const primary = flags.store ?? (home === undefined ? undefined : join(home, 'store'));
  if (primary === undefined) throw new UsageError('--originals needs --store.');
  const { readOriginals } = await import('../../store/originals-reader.js');
  return readOriginals({ primary, backup: flags.backupStore, keyFile: flags.storeKey });
}

async function readReport(path: string): Promise<auditing.EarlierReport> {
  const report = parseJson(auditing.EarlierReport, decodeText(await readFile(path)), 'It');
  if (report.ok) return report.value;
  throw new UsageError(
    `--against takes what a sound \`audit --json\` printed. ${path} is not that.`,
  );
}

function progressNotes(): auditing.AuditOptions['onProgress'] {
  let notedAt = Date.now();
  return (channel, block, last) => {
    if (Date.now() - notedAt < PROGRESS_MS) return;
    notedAt = Date.now();
    note(`Replaying ${channel}: block ${number(block)} of ${number(last)}…`);
  };
}
