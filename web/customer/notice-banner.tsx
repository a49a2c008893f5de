import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Notice } from '../../protocol/change';
import type { FeedEntry } from '../../protocol/feed';
import { myAccount } from '../api/session';
import { ReviewBanner } from '../rights/review-banner';
import { counted, nameOf, refundProgress } from '../ui/format';
import { dismiss, isCutOff, openNotices, watchNotices } from './notices';

/** More would leave a phone no room for the view. */
const MOST_SHOWN = matchMedia('(width < 44rem)').matches ? 1 : 3;
const SETTLE_MS = 700;

/** False just after the banners have moved, when a click was meant for one that is no longer there. */
function useIsSettled(notices: FeedEntry[]): boolean {
  const shown = notices.map(({ cursor }) => cursor).join();
  const [settled, setSettled] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSettled(shown), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return settled === shown;
}

/** Stays over every view until each notice has been dismissed. Kills come first, and one by one. */
export function NoticeBanner(): VNode {
  useEffect(watchNotices, []);
  const notices = openNotices.value.toReversed();
  const kills = notices.filter(({ type }) => type === 'killed');
  const corrections = notices.filter(({ type }) => type !== 'killed');
  const isSettled = useIsSettled(notices);
  const dismissing = (label: string, which: FeedEntry[]): VNode => (
    <button type="button" aria-disabled={!isSettled} onClick={() => isSettled && dismiss(which)}>
      {label}
    </button>
  );
  const hidden = kills.length + corrections.length - MOST_SHOWN;
  return (
    <div class="banners" role="alert">
      {[...kills, ...corrections].slice(0, MOST_SHOWN).map((notice) => (
        <Banner key={notice.cursor} notice={notice}>
          {dismissing(notice.type === 'killed' ? 'I have removed it' : 'Noted', [notice])}
        </Banner>
      ))}
      {hidden > 0 && (
        <div class={`banner ${kills.length > MOST_SHOWN ? 'killed' : ''}`}>
          <p>{counted(hidden, 'more notice')} behind these.</p>
          {corrections.length > 0 && dismissing('Dismiss all corrections', corrections)}
        </div>
      )}
      {myAccount().role === 'photographer' && <ReviewBanner />}
      {isCutOff.value && (
        <p class="cut-off">
          Not connected to the market. Corrections and kills will show when it is back.
        </p>
      )}
    </div>
  );
}

function headingOf({ type, asset }: FeedEntry): string {
  if (asset.photographer !== myAccount().name) {
    return type === 'killed'
      ? 'KILLED. Do not use, and remove it:'
      : 'Corrected since you licensed it:';
  }
  if (type === 'killed') return 'An admin has taken down your picture:';
  return `An admin has ${asset.withdrawnBy ? 'taken off sale' : 'given back'} your picture:`;
}

function Banner({
  notice,
  children,
}: {
  notice: FeedEntry & Pick<Notice, 'refund'>;
  children: VNode;
}): VNode {
  const { type, asset, refund } = notice;
  return (
    <div class={`banner ${type === 'killed' ? type : 'corrected'}`}>
      <div>
        <p class="subject">
          <strong>{headingOf(notice)}</strong>{' '}
          <Link href={`/assets/${asset.id}`}>
            <bdi>{nameOf(asset)}</bdi>
          </Link>{' '}
          (<bdi>{asset.fileName}</bdi>)
        </p>
        <p>
          <bdi>{asset.reason}</bdi>
          {refund && refund.owed > 0 && (
            <>
              {' · '}
              <Link href="/licences">{refundProgress(refund)}</Link>
            </>
          )}
        </p>
      </div>
      {children}
    </div>
  );
}
