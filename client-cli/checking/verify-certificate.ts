import { createReadStream } from 'node:fs';
import {
  type CertificateVerdict,
  checkCertificate,
} from '../../network/fabric/licence-certificate';
import { parseRoots } from '../../network/fabric/roots';
import { MIB } from '../../protocol/limits';
import { decodeText } from '../../support/text';
import { CommandError, EXIT } from '../shared/exit';
import { fields } from '../terminal/layout';
import { type Format, type Line, printResult } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { coins, exactTime } from '../terminal/units';
import { termsFields } from '../trading/view';

export async function verifyCertificate(
  format: Format,
  file: string,
  rootsFile: string,
): Promise<void> {
  const roots = parseRoots(await readSmall(rootsFile), rootsFile);
  const verdict = checkCertificate(await readSmall(file), roots);
  printResult(format, verdict, ...verdictLines(verdict));
  if (!verdict.stands) process.exitCode = EXIT.refused;
}

async function readSmall(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > MIB)
        throw new CommandError(
          'too_large',
          `${path} is over 1 MiB, so it is neither a certificate nor roots.`,
        );
      chunks.push(chunk);
    }
  } catch (error) {
    // A failed read, as of a folder, does not say of what.
    throw Object.assign(error as Error, { path });
  }
  return decodeText(Buffer.concat(chunks));
}

function verdictLines(verdict: CertificateVerdict): Line[] {
  if (!verdict.genuine) {
    const problem = oneLine(verdict.problem);
    if (!verdict.otherRootsMayDo)
      return [{ text: `This certificate is NOT genuine. ${problem}`, style: 'alarm' }];
    return [
      { text: `This certificate is NOT PROVEN by these roots. ${problem}`, style: 'alarm' },
      "It may be forged, or from a time when the market had other witnesses or none. Use that time's roots.pem, or get a new certificate.",
    ];
  }
  const { receipt, attestedBy, at, isKilled, market } = verdict;
  const what = `${receipt.customer}'s ${receipt.licence} licence`;
  const ended =
    isKilled || receipt.status !== 'expired' ? 'was for a KILLED picture' : 'had EXPIRED';
  const alone = 'No witness signed it, so it is only the word of the operator.';
  return [
    verdict.stands
      ? {
          text: `This certificate is genuine. As of ${exactTime(at)}, ${what} stood.`,
          style: 'good',
        }
      : {
          text: `This certificate is genuine, but as of ${exactTime(at)}, ${what} ${ended}: do not use.`,
          style: 'alarm',
        },
    ...fields([
      ['Picture', `${receipt.asset}, version ${receipt.version}, by ${receipt.photographer}`],
      ['SHA-256', receipt.sha256, 'faint'],
      ...termsFields(receipt.terms),
      ['Embargo', receipt.terms.embargo && exactTime(receipt.terms.embargo), 'caution'],
      ['Price', coins(receipt.price)],
      ['Issued', exactTime(receipt.issuedAt)],
      ['Expires', receipt.expiresAt && exactTime(receipt.expiresAt)],
      ['Receipt', `${receipt.id}, of the market ${market}`],
    ]),
    '',
    'Attested by, with the SHA-256 of each root:',
    ...attestedBy.flatMap(({ role, name, root }) => [
      `  The ${role} ${oneLine(name)}`,
      `    ${root}`,
    ]),
    ...(attestedBy.some(({ role }) => role === 'witness')
      ? []
      : [{ text: alone, style: 'caution' } as const]),
    'It cannot show a kill or an expiry that came later.',
  ];
}
