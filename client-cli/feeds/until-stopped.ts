import type { Following } from '../../client/confidential/persist';
import { stopSignal } from '../operator/stop-signal';
import type { Format } from '../terminal/output';
import { connectionNotes } from './status';

/** Ctrl-C ends a reading between two entries, so that its place is kept. */
export function untilStopped(options: Format & { follow?: boolean }): Following {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const { onOutage } = connectionNotes(options);
  return { follow: options.follow, signal: stopping.signal, onOutage };
}
