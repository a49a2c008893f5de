import type { FileVerdict, GenuineReceipt, PublishedFile, ReceiptVerdict } from '../../client';
import { embargoField, headline } from '../browsing/view';
import { type Field, fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { oneLine, safeJson } from '../terminal/safe-text';
import { time } from '../terminal/units';
import { fullReceipt } from '../trading/view';

const VALUE_LENGTH = 400;

/** A value that a check found or expected. It may be anything, and anybody's. */
export function shownValue(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return value === null ? 'nothing' : oneLine(safeJson(value), VALUE_LENGTH);
}

const ENDED: Record<Exclude<GenuineReceipt['standing'], 'active'>, string> = {
  expired: 'the licence has EXPIRED',
  refunded: 'the asset was KILLED and the licence refunded',
  killed: 'the asset was KILLED',
};

const DIFFERENCES = {
  caption: "has the published image data, and the market's text",
  position: 'still has the GPS position that was removed for publishing',
};

export function fileVerdictLines(verdict: FileVerdict): Line[] {
  if (!verdict.published) {
    return [
      { text: 'Nobody has published these bytes on this market.', style: 'alarm' },
      verdict.samePicture === undefined
        ? 'Any change to its picture makes it another file. So is a preview.'
        : `It has the image data of ${verdict.samePicture}${verdict.takedowns?.length ? '' : ', but text that the asset has never had'}.`,
      ...fields([...takedownFields(verdict), ['SHA-256', verdict.sha256, 'faint']]),
    ];
  }
  const { photographer, publishedAt, version, asset, sha256 } = verdict;
  const warnings = [...warningsOf(verdict), ...takedownFields(verdict)];
  const what = verdict.differsBy ? 'this picture' : 'these bytes';
  const text = `${photographer} published ${what} at ${time(publishedAt)}, as version ${version} of ${asset.id}.`;
  return [
    { text, style: warnings.length === 0 ? 'good' : 'strong' },
    ...fields([
      ...warnings,
      embargoField(asset.embargo),
      ['This copy', verdict.differsBy && DIFFERENCES[verdict.differsBy]],
      ['Asset', headline(asset)],
      ['Now', `version ${asset.version}, ${asset.status}`],
      ['SHA-256', sha256, 'faint'],
    ]),
  ];
}

function takedownFields({ takedowns = [] }: FileVerdict): Field[] {
  return takedowns.map(({ asset, photographer, reason, at, releasedTo }) => {
    const release = releasedTo === null ? '' : ` An admin has released it to ${releasedTo}.`;
    const text = `${time(at)}, as ${asset} by ${photographer}. Reason: ${oneLine(reason).replace(/\.?$/, '.')}${release}`;
    return ['TAKEN DOWN', text, 'alarm'];
  });
}

function warningsOf({ asset, replaced, corrections, unchecked = [] }: PublishedFile): Field[] {
  const because = (reason: string | null): string => (reason ? ` Reason: ${oneLine(reason)}` : '');
  const warnings: Field[] = [];
  if (asset.status === 'killed') {
    warnings.push(['KILLED', `It must not be used.${because(asset.reason)}`, 'alarm']);
  }
  if (asset.status === 'withdrawn') {
    warnings.push(['WITHDRAWN', 'It is no longer sold. Licences stand.', 'alarm']);
  }
  if (unchecked.length > 0) {
    const text = `It also has text that the market cannot vouch for: ${unchecked.join(', ')}.`;
    warnings.push(['UNCHECKED', text, 'alarm']);
  }
  if (replaced) warnings.push(['REPLACED', 'The asset now has another file.', 'alarm']);
  for (const { version, at, reason, fields: changed } of corrections) {
    const what = changed.includes('sha256') ? 'the file' : changed.join(', ');
    warnings.push([
      'CORRECTED',
      `${time(at)}, in version ${version}: ${what}.${because(reason)}`,
      'alarm',
    ]);
  }
  return warnings;
}

export function receiptVerdictLines(verdict: ReceiptVerdict): Line[] {
  if (!verdict.genuine) {
    return [
      { text: `This receipt is NOT genuine. ${oneLine(verdict.problem)}`, style: 'alarm' },
      ...fields([
        ['Receipt', verdict.id && oneLine(verdict.id, 40)],
        ['Field', oneLine(verdict.field, 40)],
        ['Expected', shownValue(verdict.expected)],
        ['Found', shownValue(verdict.found)],
      ]),
    ];
  }
  const { standing, receipt, asset, keyRevokedAt } = verdict;
  const revoked = keyRevokedAt && `revoked ${time(keyRevokedAt)}, which does not undo the order`;
  return [
    standing === 'active'
      ? {
          text: `This receipt is genuine, and ${receipt.customer}'s licence stands.`,
          style: 'good',
        }
      : { text: `This receipt is genuine, but ${ENDED[standing]}: do not use.`, style: 'alarm' },
    ...fullReceipt(receipt, asset),
    ...fields([['Signing key', revoked]]),
  ];
}
