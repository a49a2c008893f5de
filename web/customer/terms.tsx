import type { VNode } from 'preact';
import type { Terms } from '../../protocol/trade';
import { counted, isEmbargoed, zonedTime } from '../ui/format';
import { Fact } from '../ui/view';

export function duration({ durationDays }: Terms): string {
  return durationDays === null ? 'No end date' : counted(durationDays, 'day');
}

/** Rows for a `dl` of class `facts`: all that a licence binds its holder to. */
export function TermsFacts({ terms }: { terms: Terms }): VNode {
  const { embargo } = terms;
  return (
    <>
      <Fact label="Use">{terms.use}</Fact>
      <Fact label="Territory">{terms.territory}</Fact>
      <Fact label="Duration">{duration(terms)}</Fact>
      <Fact label="Credit line">{terms.creditLine}</Fact>
      <Fact label="Instructions">{terms.instructions}</Fact>
      <Fact label="Usage terms">{terms.usageTerms}</Fact>
      <Fact label="Embargo">
        {embargo &&
          (isEmbargoed(terms) ? (
            <strong>Until {zonedTime(embargo)}</strong>
          ) : (
            `Ended ${zonedTime(embargo)}`
          ))}
      </Fact>
    </>
  );
}
