import type { StoreCheckPage, StoreFinding, StoreRole } from '../../protocol/http/store';
import { EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Line, print, printResult } from '../terminal/output';
import { counted, number } from '../terminal/units';

/** Repairs are all counted but not all listed: filling an empty backup store repairs everything. */
const MAX_LISTED = 1000;

interface Report {
  ok: boolean;
  checked: StoreCheckPage['checked'];
  repaired: number;
  unrepaired: number;
  unchecked: StoreRole[];
  /** Every fault that remains, and the first of those that were repaired. */
  findings: StoreFinding[];
}

export async function check(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const checked = { blobs: 0, records: 0, originals: 0 };
  const report: Report = {
    ok: true,
    checked,
    repaired: 0,
    unrepaired: 0,
    unchecked: [],
    findings: [],
  };
  // One object is one fault, however many stores have it damaged or assets have it as a cover.
  const faulty = new Set<string>();
  for await (const page of client.checkStore()) {
    checked.blobs += page.checked.blobs;
    checked.records += page.checked.records;
    checked.originals += page.checked.originals;
    report.unchecked = [...new Set([...report.unchecked, ...page.unchecked])];
    for (const finding of page.items) {
      if (finding.repaired) report.repaired++;
      else report.unrepaired = faulty.add(finding.name).size;
      if (finding.repaired && report.repaired > MAX_LISTED) continue;
      if (options.json) report.findings.push(finding);
      else print(findingLine(finding));
    }
  }
  report.ok = report.unrepaired === 0 && report.unchecked.length === 0;
  printResult(options, report, ...summary(report));
  if (!report.ok) process.exitCode = EXIT.refused;
}

function findingLine({ kind, name, store, fault, repaired, asset }: StoreFinding): Line {
  const what = store
    ? `${kind} ${name} ${repaired ? 'was' : 'is'} ${fault} in the ${store} store`
    : `no store has the file of asset or sealed feed ${asset ?? '?'} (${name})`;
  return repaired ? `Repaired: ${what}.` : { text: `NOT repaired: ${what}.`, style: 'alarm' };
}

function summary({ ok, checked, repaired, unrepaired, unchecked }: Report): Line[] {
  const lines: Line[] = [
    `Checked ${counted(checked.blobs, 'blob')}, ${counted(checked.records, 'record')} and ${counted(checked.originals, 'published original')}.`,
  ];
  if (repaired + unrepaired > 0) {
    const text = `${counted(repaired, 'fault')} repaired, ${number(unrepaired)} not repaired.`;
    lines.push({ text, style: unrepaired > 0 ? 'alarm' : 'good' });
  } else if (ok) {
    lines.push({ text: 'Nothing is wrong.', style: 'good' });
  }
  if (unrepaired > 0) {
    lines.push(
      'A repair needs a good copy and a store that takes writes. Failing that, a blob is restored when its photographer uploads the same file again.',
    );
  }
  for (const role of unchecked) {
    const text = `The ${role} store was down or too busy, so its copies were not all checked. Check again when it is back.`;
    lines.push({ text, style: 'alarm' });
  }
  return lines;
}
