import type { Published } from '../../client';
import { alerts } from '../browsing/view';
import { EXIT } from '../shared/exit';
import { reportFailure } from '../shared/failure';
import { type Format, type Line, note, printResult } from '../terminal/output';
import { oneLine, safeJson } from '../terminal/safe-text';
import { Progress } from './progress';

const ENDS = ['published', 'already published', 'failed', 'not sent'] as const;
type End = (typeof ENDS)[number];

const FAILURES_NAMED = 10;

export function warningLine({ json }: Format, file: string, warning: string): Line {
  return json
    ? safeJson({ file, warning })
    : { text: `${oneLine(file)}: ${warning}`, style: 'caution' };
}

/** Tells the photographer how each file ends, and then how they all did. */
export class Report {
  /** By file, so that under `--watch` a file that is mended no longer counts as failed. */
  private readonly ends = new Map<string, { end: End; status: number; warned?: boolean }>();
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

  filed(
    file: string,
    { created, asset, warnings }: Published,
    what = created ? 'published' : 'already published, and left as it was',
  ): void {
    const text = [asset.id, what, oneLine(file), ...alerts(asset)].join('  ');
    const result = warnings.length > 0 ? { ...asset, warnings } : asset;
    this.progress.above(() =>
      printResult(this.format, result, created ? { text, style: 'good' } : text),
    );
    for (const warning of warnings) this.warn(file, warning);
    const earlier = this.ends.get(file);
    if (earlier?.end === 'published' && !created) {
      this.end(file, earlier);
      return;
    }
    const end = created ? 'published' : 'already published';
    this.end(file, { end, status: EXIT.done, warned: warnings.length > 0 });
  }

  failed(file: string, error: unknown): void {
    let status: number = EXIT.refused;
    this.progress.above(() => (status = reportFailure(error, this.format, file)));
    this.end(file, { end: 'failed', status });
  }

  notSent(file: string): void {
    this.end(file, this.ends.get(file) ?? { end: 'not sent', status: EXIT.done });
  }

  isPublished(file: string): boolean {
    return this.ends.get(file)?.end.endsWith('published') ?? false;
  }

  /** Gives the highest exit status of any file. */
  finish({ sumUp }: { sumUp: boolean }): number {
    this.progress.hide();
    const ends = [...this.ends];
    const files = (wanted: End): string[] =>
      ends.filter(([, { end }]) => end === wanted).map(([file]) => oneLine(file));
    if (sumUp) {
      const counts = ENDS.map((end) => `${files(end).length} ${end}`).filter(
        (count) => !count.startsWith('0 '),
      );
      const total = `${ends.length} ${ends.length === 1 ? 'file' : 'files'}`;
      this.say(ends.length === 0 ? 'No files came.' : `${total}: ${counts.join(', ')}.`);
      const warned = ends.filter(([, end]) => end.warned).length;
      if (warned > 0) this.say({ text: `${warned} with a warning, above.`, style: 'caution' });
      const failed = files('failed');
      const rest = failed.splice(FAILURES_NAMED).length;
      if (rest > 0) failed.push(`and ${rest} more`);
      if (failed.length > 0) this.say({ text: `Failed: ${failed.join(', ')}`, style: 'alarm' });
      if (files('not sent').length > 0) this.say('Run the same command again to send the rest.');
    }
    return ends.reduce<number>((worst, [, { status }]) => Math.max(worst, status), EXIT.done);
  }

  private end(file: string, how: { end: End; status: number; warned?: boolean }): void {
    this.ends.set(file, how);
    this.progress.show(++this.ended, this.expected);
  }
}
