import { useEffect, useRef, useState } from 'preact/hooks';
import type { StoreCheckPage } from '../../protocol/http/store';
import { type Action, useAction } from '../api/hooks';
import { exchange } from '../api/read';

export interface StoreCheck extends Action<[]> {
  /** All pages so far, as one. */
  progress: StoreCheckPage | undefined;
  stop: () => void;
}

function joined(earlier: StoreCheckPage, page: StoreCheckPage): StoreCheckPage {
  return {
    ...page,
    items: [...earlier.items, ...page.items],
    unchecked: [...new Set([...earlier.unchecked, ...page.unchecked])],
    checked: {
      blobs: earlier.checked.blobs + page.checked.blobs,
      records: earlier.checked.records + page.checked.records,
      originals: earlier.checked.originals + page.checked.originals,
    },
  };
}

/** `run` goes on from where a check stopped or failed, and starts anew after one that ended. */
export function useStoreCheck(): StoreCheck {
  const [progress, setProgress] = useState<StoreCheckPage>();
  const running = useRef<AbortController | undefined>(undefined);
  const stop = (): void => running.current?.abort();
  useEffect(() => stop, []);

  const action = useAction(async () => {
    let all = progress?.more ? progress : undefined;
    setProgress(all);
    const { signal } = (running.current = new AbortController());
    // A page that is under way is waited for, since it may report a repair.
    do {
      const body = JSON.stringify({ after: all?.cursor });
      const page = await exchange<StoreCheckPage>('/v1/store/check', { method: 'POST', body });
      all = all ? joined(all, page) : page;
      setProgress(all);
    } while (all.more && !signal.aborted);
  });
  return { ...action, progress, stop };
}
