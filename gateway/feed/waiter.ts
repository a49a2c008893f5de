import type { Refusal } from '../../protocol/refusals';

/** Where one live reader sleeps. A wake-up that comes while it is busy is kept for it. */
export class Waiter {
  /** Set once the reader is to stop, with the refusal to tell it if there is one. */
  ended: { refusal: Refusal | undefined } | undefined;
  private isWoken = false;
  private resume: (() => void) | undefined;

  readonly wake = (): void => {
    this.isWoken = true;
    this.resume?.();
  };

  readonly end = (refusal?: Refusal): void => {
    this.ended ??= { refusal };
    this.wake();
  };

  /** Resolves to whether the reader is to go on. */
  async sleep(): Promise<boolean> {
    if (!this.isWoken && !this.ended) await new Promise<void>((resume) => (this.resume = resume));
    this.isWoken = false;
    return !this.ended;
  }
}
