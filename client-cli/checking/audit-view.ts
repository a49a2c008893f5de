import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import type { AuditReport, Finding, Place, SoundReport } from '../../operator/audit';
import { CHANNELS } from '../../protocol/channels';
import { type Field, fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { coins, counted, number, time } from '../terminal/units';
import { shownValue } from './verify-view';

export function auditLines(report: AuditReport, wasCompared: boolean): Line[] {
  if (!report.ok) return findingLines(report.finding);
  return [
    { text: `The ledger of the market ${report.network} is sound.`, style: 'good' },
    ...(wasCompared ? ['It continues the one in the earlier report.'] : []),
    ...fields(countFields(report)),
    '',
    'Last blocks:',
    ...CHANNELS.map((channel) => {
      const { block, hash } = report.channels[channel];
      return `  ${channel.padEnd(8)} ${hash}  ${block}`;
    }),
    ...signatureLines(report),
    ...unreplayedLines(report),
    ...originLines(report, wasCompared),
    ...staleLines(report),
  ];
}

function placeFields({ channel, block, transaction, item, key, account }: Place): Field[] {
  const named = { Channel: channel, Block: block, Transaction: transaction, Item: item };
  return Object.entries({ ...named, Key: key, Account: account }).map(([label, value]) => [
    label,
    value === undefined ? undefined : oneLine(String(value)),
  ]);
}

function findingLines(finding: Finding): Line[] {
  return [
    { text: `The ledger is NOT sound. ${oneLine(finding.problem)}`, style: 'alarm' },
    ...fields([
      ...placeFields(finding),
      ['Field', finding.field && oneLine(finding.field)],
      ['Expected', shownValue(finding.expected)],
      ['Found', shownValue(finding.found)],
    ]),
  ];
}

function countFields({ counts: n, coins: c }: SoundReport): Field[] {
  const held = `${number(c.balances)} in wallets + ${number(c.onHold)} on hold`;
  const made = `${number(c.credited)} credited - ${number(c.reversed)} reversed - ${number(c.paidOut)} paid out`;
  return [
    [
      'Read',
      `${counted(n.blocks, 'block')}, ${counted(n.transactions, 'transaction')} (and ${number(n.invalidTransactions)} invalid)`,
    ],
    ['Replayed', `${counted(n.requests, 'request')}, ${counted(n.steps, 'step')}`],
    [
      'State',
      `${counted(n.stateKeys, 'key')}: ${counted(n.accounts, 'account')}, ${counted(n.assets, 'asset')} in ${counted(n.versions, 'version')}, ${counted(n.mints, 'mint')}, ${counted(n.receipts, 'receipt')}, ${counted(n.payouts, 'payout')}, ${counted(n.statementRows, 'statement row')}`,
    ],
    ['Coins', `${held} = ${made}`],
    ['To credit', c.uncredited > 0 ? coins(c.uncredited) : undefined],
    ['Debts', c.owed > 0 ? coins(c.owed) : undefined],
    [
      'Originals',
      n.originals === null ? 'Not checked. Add --originals.' : `${number(n.originals)}, all whole`,
    ],
  ];
}

function signatureLines({ channels }: SoundReport): Line[] {
  const { signatures } = channels.trades;
  if (!signatures) return [];
  return [
    '',
    'The orderers signed every block, and these endorsed every write:',
    ...CHANNELS.flatMap((channel) =>
      (channels[channel].signatures?.policies ?? []).map(
        ({ afterBlock, endorsedBy }) =>
          `  ${channel.padEnd(8)} after block ${afterBlock}: ${oneLine(endorsedBy)}`,
      ),
    ),
    '',
    'Their roots, by SHA-256:',
    ...signatures.roots.map(({ name, sha256 }) => `  ${sha256}  ${oneLine(name)}`),
  ];
}

function unreplayedLines({ channels, format }: SoundReport): Line[] {
  const spans = CHANNELS.flatMap((channel) => {
    const { unreplayed } = channels[channel];
    return unreplayed ? [{ channel, ...unreplayed }] : [];
  });
  if (spans.length === 0) return [];
  const text =
    format < STATE_FORMAT
      ? 'Nothing vouches for them. Before you upgrade this market, stop it and keep the `audit --json` report of the version that wrote them.'
      : 'Nothing vouches for them. Give --against the `audit --json` report that the earlier version made just before the upgrade.';
  return [
    '',
    'Not replayed, since an earlier format has other rules:',
    ...spans.map(
      ({ channel, firstBlock, lastBlock, transactions }) =>
        `  ${channel.padEnd(8)} blocks ${firstBlock} to ${lastBlock}, ${counted(transactions, 'transaction')}`,
    ),
    spans.every(({ vouched }) => vouched)
      ? 'The earlier report vouches for them.'
      : { text, style: 'caution' },
  ];
}

function originLines({ channels }: SoundReport, wasCompared: boolean): Line[] {
  const origins = CHANNELS.flatMap((channel) => {
    const { origin } = channels[channel];
    if (!origin) return [];
    return [
      `  ${channel.padEnd(8)} ${origin.hash}  ${origin.block}, ${counted(origin.rows, 'row')}`,
    ];
  });
  if (origins.length === 0) return [];
  const advice = "To match the two, give the old ledger's `audit --json` report to --against.";
  return [
    '',
    'Migrated from a ledger that ended with:',
    ...origins,
    ...(wasCompared ? [] : [advice]),
  ];
}

function staleLines({ staleReads: { count: stale, first } }: SoundReport): Line[] {
  if (!first) return [];
  const text = `${counted(stale, 'request')} relied on a key, price or setting that had been replaced minutes or more before. A peer that was cut off or a wrong clock does that, and so does a forger. The first:`;
  return [
    '',
    { text, style: 'caution' },
    ...fields([...placeFields(first), ['Replaced', time(first.replacedAt)]]),
  ];
}
