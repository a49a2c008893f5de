import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Review } from '../../protocol/review';
import { reviewOutcome } from '../../protocol/review-wording';
import { useAll } from '../api/cache';
import { myAccount } from '../api/session';
import { nameOf } from '../ui/format';

/** Tells a photographer how a look-alike of hers has ended, until she has noted it. */
export function ReviewBanner(): VNode | null {
  const { name, createdAt } = myAccount();
  const storageName = `reviews noted ${name} ${createdAt}`;
  const [noted, setNoted] = useState(localStorage.getItem(storageName) ?? '');
  const [next] = (useAll<Review>('/v1/reviews').data ?? [])
    .filter(
      ({ held, status, decidedAt }) => held && status !== 'cancelled' && (decidedAt ?? '') > noted,
    )
    .sort((a, b) => (a.decidedAt ?? '').localeCompare(b.decidedAt ?? ''));
  if (!next?.held) return null;
  function note(): void {
    localStorage.setItem(storageName, next?.decidedAt ?? '');
    setNoted(next?.decidedAt ?? '');
  }
  return (
    <div class="banner corrected">
      <p>
        <Link href="/reviews">
          <bdi>{nameOf(next.held)}</bdi>
        </Link>
        : {reviewOutcome(next)} <bdi>{next.answer}</bdi>
      </p>
      <button type="button" onClick={note}>
        Noted
      </button>
    </div>
  );
}
