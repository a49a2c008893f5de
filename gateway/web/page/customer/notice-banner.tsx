import './customer.css';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { FeedEntry } from '../../../../protocol/feed';
import { counted, nameOf } from '../ui/format';
import { dismiss, isCutOff, openNotices, watchNotices } from './notices';

const MOST_SHOWN = 3;

/** Stays over every view until each notice has been dismissed. Kills come first, and one by one. */
export function NoticeBanner(): VNode {
  useEffect(watchNotices, []);
  const notices = openNotices.value.toReversed();
  const kills = notices.filter(({ type }) => type === 'killed');
  const corrections = notices.filter(({ type }) => type === 'corrected');
  const hidden = kills.length + corrections.length - MOST_SHOWN;
  return (
    <div class="banners" role="alert">
      {[...kills, ...corrections].slice(0, MOST_SHOWN).map((notice) => (
        <Banner key={notice.cursor} notice={notice} />
      ))}
      {hidden > 0 && (
        <div class={`banner ${kills.length > MOST_SHOWN ? 'killed' : ''}`}>
          <p>{counted(hidden, 'more notice')} behind these.</p>
          {corrections.length > 0 && (
            <button type="button" onClick={() => dismiss(corrections)}>
              Dismiss all corrections
            </button>
          )}
        </div>
      )}
      {isCutOff.value && (
        <p class="cut-off">
          Not connected to the market. Corrections and kills will show when it is back.
        </p>
      )}
    </div>
  );
}

function Banner({ notice }: { notice: FeedEntry }): VNode {
  const { type, asset } = notice;
  const isKill = type === 'killed';
  return (
    <div class={`banner ${type}`}>
      <p>
        <strong>
          {isKill
            ? 'KILLED. Do not use, and remove it wherever it ran:'
            : 'Corrected since you licensed it:'}
        </strong>{' '}
        <Link href={`/assets/${asset.id}`}>
          <bdi>{nameOf(asset)}</bdi>
        </Link>{' '}
        (<bdi>{asset.fileName}</bdi>)
        {asset.reason && (
          <>
            {' — '}
            <bdi>{asset.reason}</bdi>
          </>
        )}
      </p>
      <button type="button" onClick={() => dismiss([notice])}>
        {isKill ? 'I have removed it' : 'Noted'}
      </button>
    </div>
  );
}
