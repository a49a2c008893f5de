import { useEffect, useRef } from 'preact/hooks';

const REFRESH_MS = 15_000;

/** For what no stream announces: calls `refresh` now and then, and on coming back to the tab. */
export function useRefresh(refresh: () => void): void {
  const latest = useRef(refresh);
  latest.current = refresh;
  useEffect(() => {
    const ifSeen = (): void => {
      if (!document.hidden) latest.current();
    };
    const timer = setInterval(ifSeen, REFRESH_MS);
    document.addEventListener('visibilitychange', ifSeen);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', ifSeen);
    };
  }, []);
}
