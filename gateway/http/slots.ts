import { accept, type Outcome, refuse } from '../../protocol/refusals';

const RETRY = { retryAfter: 1 };

export interface SlotLimits {
  /** What is counted, in the plural. */
  what: string;
  inAll: number;
  each: number;
  /** Who `each` is for, such as "for one account". */
  whose: string;
}

/** Counts what is open at once, in all and for each holder. */
export class Slots {
  private readonly held = new Map<string, number>();
  private total = 0;

  constructor(private readonly limits: SlotLimits) {}

  get count(): number {
    return this.total;
  }

  /** Gives the function that frees the slot, to be called once. */
  take(holder: string, each = this.limits.each): Outcome<() => void> {
    const { what, inAll, whose } = this.limits;
    const own = this.held.get(holder) ?? 0;
    if (own >= each) {
      const detail = `The limit is ${each} ${what} at once ${whose}. Try again when one has ended.`;
      return refuse('rate_limited', detail, RETRY);
    }
    if (this.total >= inAll) {
      const detail = `This gateway is at its limit of ${inAll} ${what}. Nothing was done; try again shortly, or try another gateway.`;
      return refuse('unavailable', detail, RETRY);
    }
    this.held.set(holder, own + 1);
    this.total += 1;
    return accept(() => {
      const left = (this.held.get(holder) ?? 1) - 1;
      if (left > 0) this.held.set(holder, left);
      else this.held.delete(holder);
      this.total -= 1;
    });
  }
}

export function accountSlots(what: string, inAll: number, each: number): Slots {
  return new Slots({ what, inAll, each, whose: 'for one account' });
}
