import type { VNode } from 'preact';
import { coins, number } from '../ui/format';
import { Table } from '../ui/table';
import type { Day } from './earnings';

const PLOT_PX = 190;
const MARGIN_PX = 10;
const AXIS_PX = 24;
const DAY = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'long', timeZone: 'UTC' });
const SHORT = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 2 });

/** Round whole numbers that take in zero and every value, from the lowest up. */
function ticksFor(values: number[]): number[] {
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const rough = Math.max(1, (high - low) / 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

/** Across it is laid out in percent and has no `viewBox`, so that its text never shrinks. */
export function EarningsChart({ days }: { days: Day[] }): VNode {
  const ticks = ticksFor(days.map(({ net }) => net));
  const [bottom, top] = [Math.min(...ticks), Math.max(...ticks)];
  const y = (value: number): number => MARGIN_PX + ((top - value) / (top - bottom)) * PLOT_PX;
  const across = (slots: number): string => `${(slots / days.length) * 100}%`;
  const active = days.filter(({ sold, refunded }) => sold + refunded.size > 0);
  const best = days.reduce((a, b) => (b.net > a.net ? b : a));
  const gist = best.net > 0 ? ` The best was ${DAY.format(best.start)}: ${coins(best.net)}.` : '';
  return (
    <>
      <div class="earnings-chart">
        <svg
          role="img"
          aria-label={`Net earnings per day.${gist}`}
          height={MARGIN_PX + PLOT_PX + AXIS_PX}
        >
          {ticks.map((tick) => (
            <g key={tick}>
              <line class={tick === 0 ? 'zero' : ''} x2="100%" y1={y(tick)} y2={y(tick)} />
              <text x={-8} y={y(tick) + 4} text-anchor="end">
                {SHORT.format(tick)}
              </text>
            </g>
          ))}
          {days.map(({ start, net }, n) => (
            <g key={n}>
              {net !== 0 && (
                <rect
                  class={net < 0 ? 'loss' : ''}
                  x={across(n + 0.15)}
                  width={across(0.7)}
                  y={y(Math.max(net, 0))}
                  height={Math.max(1, Math.abs(y(net) - y(0)))}
                  rx={2}
                >
                  <title>{`${DAY.format(start)}: ${coins(net)}`}</title>
                </rect>
              )}
              {(n === 0 || n % 5 === 4) && (
                <text x={across(n + 0.5)} y={y(bottom) + 18} text-anchor="middle">
                  {n + 1}
                </text>
              )}
            </g>
          ))}
        </svg>
      </div>
      <details class="fold">
        <summary>Show as a table</summary>
        <Table
          label="Net earnings per day"
          rows={active}
          keyOf={({ start }) => start.toISOString()}
          columns={[
            { title: 'Day', cell: ({ start }) => DAY.format(start) },
            { title: 'Sold', kind: 'number', cell: ({ sold }) => number(sold) },
            { title: 'Refunded', kind: 'number', cell: ({ refunded }) => number(refunded.size) },
            { title: 'Net', kind: 'number', cell: ({ net }) => number(net) },
          ]}
        />
      </details>
    </>
  );
}
