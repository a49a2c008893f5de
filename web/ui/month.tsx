import type { VNode } from 'preact';
import { Link, useLocation, useSearchParams } from 'wouter-preact';

const MONTH = new Intl.DateTimeFormat(undefined, {
  month: 'long',
  year: 'numeric',
  timeZone: 'UTC',
});

export interface Month {
  name: string;
  /** As the API takes them: `from` is inclusive and `to` is not. */
  period: { from: string; to: string };
}

const startOf = (month: string, ahead = 0): Date => {
  const start = new Date(`${month}-01T00:00:00Z`);
  start.setUTCMonth(start.getUTCMonth() + ahead);
  return start;
};

const thisMonth = (): string => new Date().toISOString().slice(0, 7);

/** The month in the address, by default this one. Books go by UTC, so that all agree on them. */
export function useMonth(): Month {
  const [parameters] = useSearchParams();
  const given = parameters.get('month') ?? '';
  const month = /^2\d{3}-(0[1-9]|1[0-2])$/.test(given) ? given : thisMonth();
  const period = { from: startOf(month).toISOString(), to: startOf(month, 1).toISOString() };
  return { name: MONTH.format(startOf(month)), period };
}

export function MonthPicker(): VNode {
  const { name, period } = useMonth();
  const [path] = useLocation();
  const [parameters] = useSearchParams();
  const month = period.from.slice(0, 7);
  const addressOf = (ahead: number): string => {
    const next = new URLSearchParams(parameters);
    next.set('month', startOf(month, ahead).toISOString().slice(0, 7));
    return `${path}?${next.toString()}`;
  };
  return (
    <nav class="row month" aria-label="Month">
      <Link class="button" href={addressOf(-1)} aria-label="Previous month">
        ‹
      </Link>
      <strong>{name}</strong>
      {month < thisMonth() && (
        <Link class="button" href={addressOf(1)} aria-label="Next month">
          ›
        </Link>
      )}
    </nav>
  );
}
