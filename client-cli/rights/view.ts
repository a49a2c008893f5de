import type { Review } from '../../protocol/review';
import { reviewOutcome, reviewQuestion } from '../../protocol/review-wording';
import { headline } from '../browsing/view';
import { fields } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { time } from '../terminal/units';

export function reviewSummary(review: Review): Line[] {
  const { id, status, asset, photographer, held, reason, answer, openedAt, decidedAt } = review;
  return [
    { text: `Review ${id}, ${status}: ${asset} by ${photographer}`, style: 'strong' },
    ...fields([
      ['Picture', held && headline(held)],
      ['Question', `${reviewQuestion(review)} (${time(openedAt)})`],
      ['Reason', reason],
      ['Outcome', reviewOutcome(review) + (decidedAt ? ` (${time(decidedAt)})` : ''), 'caution'],
      ['Answer', answer],
    ]),
    '',
  ];
}
