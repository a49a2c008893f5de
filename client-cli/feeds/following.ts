import type { FollowOptions } from '../../client';
import type { Following } from '../../client/confidential/reconnect';
import { describeFailure } from '../shared/failure';
import { stopSignal } from '../shared/stop-signal';
import { type Format, note } from '../terminal/output';
import { oneLine, safeJson } from '../terminal/safe-text';

/** Tells of outages on stderr: once for each cause, so that a night of them does not fill a log. */
export function connectionNotes({ json }: Format): Pick<FollowOptions, 'onConnect' | 'onOutage'> {
  let lastSaid: string | undefined;
  let isFollowing = false;
  return {
    onConnect({ gateway, cursor }) {
      // A stream is also renewed every few minutes, which is no news.
      if (isFollowing) return;
      isFollowing = true;
      lastSaid = undefined;
      if (json) note(safeJson({ event: 'following', gateway, cursor }));
      else
        note({ text: `Following after #${cursor} at ${gateway}. Ctrl-C stops.`, style: 'faint' });
    },
    onOutage({ error }) {
      isFollowing = false;
      const detail = oneLine(error.message);
      if (detail === lastSaid) return;
      lastSaid = detail;
      if (json) note(safeJson({ event: 'outage', detail }));
      else note({ text: `Trying again until it works: ${detail}`, style: 'caution' });
    },
  };
}

export function noteRetry({ json }: Format, cursor: number, error: unknown, inMs: number): void {
  const { code, detail } = describeFailure(error);
  const text = `#${cursor}: ${oneLine(detail)} Trying it again in ${Math.ceil(inMs / 1000)} s.`;
  if (json) note(safeJson({ event: 'retry', cursor, code, detail }));
  else note({ text, style: 'caution' });
}

/** Ctrl-C ends a reading between two entries, so that its place is kept. */
export function untilStopped(options: Format & { follow?: boolean }): Following {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const { onOutage } = connectionNotes(options);
  return { follow: options.follow, signal: stopping.signal, onOutage };
}
