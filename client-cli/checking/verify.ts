import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import type { Client, ReceiptVerdict } from '../../client';
import { isNotFound } from '../../client/problems';
import { MIB } from '../../protocol/limits';
import { ShortId } from '../../protocol/scalars';
import { CERTIFICATE_TITLE } from '../../protocol/trade';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { note, print, printResult } from '../terminal/output';
import { number } from '../terminal/units';
import { mayBeJson, receiptsIn } from './saved-receipts';
import { fileVerdictLines, receiptVerdictLines } from './verify-view';

interface VerifyOptions extends GlobalOptions {
  as?: 'file' | 'receipt';
  roots?: string;
}

/** Some 30,000 receipts. */
const MOST_JSON_BYTES = 64 * MIB;

export async function verify(options: VerifyOptions, given: string): Promise<void> {
  if (options.roots !== undefined) {
    const { verifyCertificate } = await import('./verify-certificate.js');
    return verifyCertificate(options, given, options.roots);
  }
  if (options.as !== 'file' && (await isCertificate(given))) {
    throw new UsageError(
      `${given} is a licence certificate. To check it, add --roots with the market's roots.pem.`,
    );
  }
  const id = given.trim().toLowerCase();
  const isId = options.as !== 'file' && ShortId.safeParse(id).success && !existsSync(given);
  const { client } = await openSession(options);
  if (isId) show(options, await verifyById(client, id));
  else await verifyPath(options, client, given);
}

async function isCertificate(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MIB) return false;
  return (await readFile(path)).subarray(0, 64).includes(CERTIFICATE_TITLE);
}

async function verifyPath(options: VerifyOptions, client: Client, given: string): Promise<void> {
  const { sha256, json } = await readOnce(given);
  const receipts = json && options.as !== 'file' ? receiptsIn(json) : [];
  if (receipts?.length) return verifyReceipts(options, client, receipts);
  if (options.as === 'receipt') {
    throw new CommandError(
      'invalid_input',
      `${given} holds no receipt in JSON, or is over 64 MiB.`,
    );
  }
  // Only an ordinary file can be read again, to see whether it is a copy with other metadata.
  const isFile = given !== '-' && (await stat(given)).isFile();
  const verdict = await client.verifyFile(isFile ? given : { sha256 });
  printResult(options, verdict, ...fileVerdictLines(verdict));
  if (verdict.published) return;
  process.exitCode = EXIT.refused;
  if (!receipts && !options.json) note('If this was meant to be a receipt, its JSON is damaged.');
}

/** Reads it once, since it may be a pipe. The bytes are kept only if they could be receipts. */
async function readOnce(path: string): Promise<{ sha256: string; json: Buffer | undefined }> {
  const hash = createHash('sha256');
  let kept: Buffer[] | undefined = [];
  let bytes = 0;
  const input = path === '-' ? process.stdin : createReadStream(path);
  try {
    for await (const chunk of input as AsyncIterable<Buffer>) {
      hash.update(chunk);
      if (bytes === 0 && !mayBeJson(chunk)) kept = undefined;
      bytes += chunk.length;
      if (bytes > MOST_JSON_BYTES) kept = undefined;
      kept?.push(chunk);
    }
  } catch (error) {
    // A failed read, as of a folder, does not say of what.
    throw Object.assign(error as Error, { path });
  }
  return { sha256: hash.digest('hex'), json: kept && Buffer.concat(kept) };
}

async function verifyById(client: Client, id: string): Promise<ReceiptVerdict> {
  try {
    return await client.verifyReceipt(id);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    throw new CommandError(
      'not_found',
      `${client.name} has no receipt ${id}. To verify somebody else's, ask for it as a JSON file.`,
    );
  }
}

async function verifyReceipts(
  options: VerifyOptions,
  client: Client,
  receipts: unknown[],
): Promise<void> {
  let standing = 0;
  for (const [index, receipt] of receipts.entries()) {
    if (index > 0 && !options.json) print('');
    // A string in a file is not an id to look up.
    const verdict = await client.verifyReceipt({ ...(receipt as object) });
    show(options, verdict);
    if (verdict.stands) standing += 1;
  }
  if (receipts.length === 1 || options.json) return;
  const text = `${number(standing)} of ${number(receipts.length)} receipts are genuine and stand.`;
  print('', { text, style: standing === receipts.length ? 'good' : 'alarm' });
}

function show(options: VerifyOptions, verdict: ReceiptVerdict): void {
  printResult(options, verdict, ...receiptVerdictLines(verdict));
  if (!verdict.stands) process.exitCode = EXIT.refused;
}
