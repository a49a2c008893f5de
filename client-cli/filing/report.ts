import type { Published } from '../../client';
import { plural } from '../../protocol/text';
import { alerts } from '../browsing/view';
import { EXIT } from '../shared/exit';
import { reportFailure } from '../shared/failure';
import { type Format, type Line, note, printResult } from '../terminal/output';
import { oneLine, safeJson } from '../terminal/safe-text';
import { Progress } from './progress';

const OUTCOMES = [
  'published',
  'held',
  'corrected',
  'already published',
  'failed',
  'not sent',
] as const;
type Outcome = (typeof OUTCOMES)[number];

const WORDINGS: Partial<Record<Outcome, string>> = {
  corrected: 'corrected from the file',
  'already published': 'already published, and left as it was',
};

function outcomeOf({ created, corrected = [], asset }: Published): Outcome {
  if (asset.status === 'held') return 'held';
  if (corrected.length > 0) return 'corrected';
  return created ? 'published' : 'already published';
}

const FAILURES_NAMED = 10;

export function warningLine({ json }: Format, file: string, warning: string): Line {
  return json
    ? safeJson({ file, warning })
    : { text: `${oneLine(file)}: ${warning}`, style: 'caution' };
}

/** Tells the photographer what became of each file, and then sums up. */
export class Report {
  /** By file, so that under `--watch` a file that is mended no longer counts as failed. */
  private readonly outcomes = new Map<
    string,
    { outcome: Outcome; status: number; warned?: boolean }
  >();
  private readonly progress: Progress;
  private expected = 0;
  private ended = 0;

  constructor(private readonly format: Format) {
    this.progress = new Progress(!format.json);
  }

  expect(): void {
    this.progress.show(this.ended, ++this.expected);
  }

  /** For people; programs get only results, warnings and failures. */
  say(line: Line): void {
    if (!this.format.json) this.progress.above(() => note(line));
  }

  warn(file: string, warning: string): void {
    this.progress.above(() => note(warningLine(this.format, file, warning)));
  }

  completed(file: string, whole: Published): void {
    const what = `has grown, and is now version ${whole.asset.version}`;
    this.filed(file, { ...whole, created: true }, what);
  }

  filed(file: string, published: Published, how?: string): void {
    const { created, asset, warnings } = published;
    const outcome = outcomeOf(published);
    const what = how ?? WORDINGS[outcome] ?? outcome;
    const text = [asset.id, what, oneLine(file), ...alerts(asset)].join('  ');
    const result = warnings.length > 0 ? { ...asset, warnings } : asset;
    this.progress.above(() =>
      printResult(
        this.format,
        result,
        created && outcome !== 'held' ? { text, style: 'good' } : text,
      ),
    );
    for (const warning of warnings) this.warn(file, warning);
    const earlier = this.outcomes.get(file);
    if (earlier?.outcome === 'published' && outcome === 'already published') {
      this.record(file, earlier);
      return;
    }
    this.record(file, { outcome, status: EXIT.done, warned: warnings.length > 0 });
  }

  failed(file: string, error: unknown): void {
    let status: number = EXIT.refused;
    this.progress.above(() => (status = reportFailure(error, this.format, file)));
    this.record(file, { outcome: 'failed', status });
  }

  notSent(file: string): void {
    this.record(file, this.outcomes.get(file) ?? { outcome: 'not sent', status: EXIT.done });
  }

  isPublished(file: string): boolean {
    return !['failed', 'not sent'].includes(this.outcomes.get(file)?.outcome ?? 'not sent');
  }

  /** Gives the highest exit status of any file. */
  finish({ summarise }: { summarise: boolean }): number {
    this.progress.hide();
    const outcomes = [...this.outcomes];
    const files = (wanted: Outcome): string[] =>
      outcomes.filter(([, { outcome }]) => outcome === wanted).map(([file]) => oneLine(file));
    if (summarise) {
      const counts = OUTCOMES.map((outcome) => `${files(outcome).length} ${outcome}`).filter(
        (count) => !count.startsWith('0 '),
      );
      const total = plural(outcomes.length, 'file');
      this.say(outcomes.length === 0 ? 'No files came.' : `${total}: ${counts.join(', ')}.`);
      const warned = outcomes.filter(([, outcome]) => outcome.warned).length;
      if (warned > 0) this.say({ text: `${warned} with a warning, above.`, style: 'caution' });
      const failed = files('failed');
      const rest = failed.splice(FAILURES_NAMED).length;
      if (rest > 0) failed.push(`and ${rest} more`);
      if (failed.length > 0) this.say({ text: `Failed: ${failed.join(', ')}`, style: 'alarm' });
      if (files('not sent').length > 0) this.say('Run the same command again to send the rest.');
    }
    return outcomes.reduce<number>((worst, [, { status }]) => Math.max(worst, status), EXIT.done);
  }

  private record(file: string, how: { outcome: Outcome; status: number; warned?: boolean }): void {
    this.outcomes.set(file, how);
    this.progress.show(++this.ended, this.expected);
  }
}
