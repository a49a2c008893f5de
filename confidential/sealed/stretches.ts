import type { RoutingMode } from '../../protocol/sealed';
import { type Routable, Router } from './router';
import { type CountedKeys, selectorOf } from './wraps';

export interface Stretch extends CountedKeys {
  filterKey: string;
}

/** Each filter's stretch that is still in use. */
export class OpenStretches {
  private readonly byFilter = new Map<string, Stretch>();
  private readonly router: Router<Stretch>;

  constructor(private readonly mode: RoutingMode) {
    this.router = new Router(mode);
  }

  of(filterKey: string): Stretch | undefined {
    return this.byFilter.get(filterKey);
  }

  has(stretch: Stretch): boolean {
    return this.byFilter.get(stretch.filterKey) === stretch;
  }

  open(stretch: Stretch): void {
    const earlier = this.of(stretch.filterKey);
    if (earlier) this.close(earlier);
    this.byFilter.set(stretch.filterKey, stretch);
    this.router.add(this.selector(stretch), stretch);
  }

  close(stretch: Stretch): void {
    if (!this.has(stretch)) return;
    this.byFilter.delete(stretch.filterKey);
    this.router.remove(this.selector(stretch), stretch);
  }

  /** Those that a header was made for. Listing them in its memo would betray their number. */
  labelledIn(header: Routable): Stretch[] {
    return this.router.route(header);
  }

  private selector(stretch: Stretch): Buffer {
    return Buffer.from(selectorOf(this.mode, stretch), 'hex');
  }
}
