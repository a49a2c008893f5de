import { MultiBar, Presets, type SingleBar } from 'cli-progress';

/** A bar on the last line of a terminal, with results scrolling past above it. */
export class Progress {
  private drawing: { bars: MultiBar; bar: SingleBar } | undefined;
  private readonly visible: boolean;

  constructor(
    wanted: boolean,
    private readonly stream: NodeJS.WriteStream = process.stderr,
  ) {
    this.visible = wanted && stream.isTTY && process.env.TERM !== 'dumb';
  }

  show(done: number, total: number): void {
    if (!this.visible) return;
    if (done >= total) {
      this.hide();
      return;
    }
    this.drawing ??= this.start(done, total);
    this.drawing.bar.setTotal(total);
    this.drawing.bar.update(done);
  }

  /** Lets `write` have the bar's line, and draws the bar again below what it wrote. */
  above(write: () => void): void {
    if (this.drawing) this.stream.write('\r\x1b[2K');
    write();
    this.drawing?.bars.update();
  }

  hide(): void {
    this.drawing?.bars.stop();
    this.drawing = undefined;
  }

  private start(done: number, total: number): { bars: MultiBar; bar: SingleBar } {
    // Unlike a SingleBar, this does not move the cursor back over the results when it stops.
    const bars = new MultiBar(
      {
        stream: this.stream,
        format: '{bar} {value}/{total} files, {duration_formatted}',
        barsize: 24,
        clearOnComplete: true,
        forceRedraw: true,
        // Otherwise it turns wrapping off, which cuts long results and outlasts a kill.
        linewrap: true,
      },
      Presets.shades_classic,
    );
    return { bars, bar: bars.create(total, done) };
  }
}
