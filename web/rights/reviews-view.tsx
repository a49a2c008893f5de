import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import type { Review } from '../../protocol/review';
import { reviewOutcome, reviewQuestion } from '../../protocol/review-wording';
import { useAll, useAsset, usePaged } from '../api/cache';
import { withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { capitalised, nameOf, time } from '../ui/format';
import { Empty, Loaded, toast } from '../ui/states';
import { Badge, Card, Count, Fact, View } from '../ui/view';

const TONES = { open: 'warn', allowed: 'good', refused: 'bad', cancelled: 'plain' } as const;

export function WaitingReviews(): VNode | null {
  return (
    <Count of={useAll<Review>('/v1/reviews', { status: 'open' }).data?.length ?? 0} what="open" />
  );
}

export function ReviewsView(): VNode {
  const isAdmin = myAccount().role === 'admin';
  const [showsAll, setShowsAll] = useState(!isAdmin);
  const reviews = usePaged<Review>('/v1/reviews', { status: showsAll ? 'all' : 'open' });
  const toggle = (
    <button type="button" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Only open ones' : 'Decided ones too'}
    </button>
  );
  return (
    <View title="Reviews" lead="Reports and look-alikes, oldest first." actions={toggle}>
      <Loaded of={reviews}>
        {(items) => (
          <>
            {items.length === 0 && <Empty title="Nothing waits for an admin." />}
            {items.map((review) => (
              <ReviewCard key={review.id} review={review} isAdmin={isAdmin} />
            ))}
            {reviews.more && (
              <button type="button" class="more" onClick={reviews.more.run}>
                Show more
              </button>
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}

function ReviewCard({ review, isAdmin }: { review: Review; isAdmin: boolean }): VNode {
  const { id, type, status, held, resembles } = review;
  const published = useAsset(review.asset, !held);
  const other = useAsset(resembles?.asset ?? '', resembles !== null);
  const mayAllow = status === 'open' || (status === 'refused' && type === 'look_alike');
  const actions = (
    <>
      <Badge tone={TONES[status]}>{capitalised(status)}</Badge>
      {isAdmin && mayAllow && <Decide review={review} allow />}
      {isAdmin && status === 'open' && <Decide review={review} allow={false} />}
    </>
  );
  const preview = (of: string): string | undefined =>
    isAdmin ? withQuery(`/v1/reviews/${id}/preview`, { of }) : undefined;
  const isUnpublished = held?.version === 1 && status !== 'allowed';
  return (
    <Card title={`Review ${id}`} actions={actions}>
      <dl class="facts">
        <Fact label="Question">{reviewQuestion(review)}</Fact>
        <Fact label="Reason">{review.reason}</Fact>
        <Fact label="Outcome">{reviewOutcome(review)}</Fact>
        <Fact label="Answer">{review.answer}</Fact>
      </dl>
      <div class="side-by-side">
        <Side asset={held ?? published} src={preview('asset')} isLinked={!isUnpublished} />
        {resembles && <Side asset={other} src={preview('resembles')} isLinked />}
      </div>
    </Card>
  );
}

interface SideProps {
  asset: Asset | undefined;
  src: string | undefined;
  isLinked: boolean;
}

function Side({ asset, src, isLinked }: SideProps): VNode | null {
  const [hasFailed, setFailed] = useState(false);
  if (!asset) return null;
  const name = <bdi>{nameOf(asset)}</bdi>;
  return (
    <figure>
      {src && !hasFailed && <img src={src} alt="" loading="lazy" onError={() => setFailed(true)} />}
      <figcaption>
        {isLinked ? <Link href={`/assets/${asset.id}`}>{name}</Link> : name}
        <small>
          <bdi>{asset.photographer}</bdi> · {time(asset.publishedAt)} · {asset.status}
          {asset.width !== null && ` · ${asset.width} × ${asset.height ?? 0}`}
        </small>
      </figcaption>
    </figure>
  );
}

function Decide({ review: { id, type }, allow }: { review: Review; allow: boolean }): VNode {
  const labels = type === 'look_alike' ? ['Refuse', 'Publish'] : ['Take off sale', 'Let it stay'];
  const label = labels[Number(allow)] ?? '';
  async function decide(values: Values): Promise<void> {
    const verdict = { allow, reason: values.text('reason') };
    toast(reviewOutcome(await write<Review>('POST', `/v1/reviews/${id}/decision`, verdict)));
  }
  return (
    <DialogButton
      label={label}
      title={`${label}?`}
      submit={label}
      isDangerous={!allow}
      onSubmit={decide}
    >
      <Field label="Reason" hint="Those concerned read this, and it is kept for ever.">
        <input name="reason" required={!allow} maxLength={LIMITS.reasonLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}
