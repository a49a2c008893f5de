import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import type { Page } from '../../protocol/http/replies';
import { get, type Query, withQuery } from './read';
import { messageOf } from './refusal';

export interface Load<T> {
  /** `undefined` until it has come. A reload keeps the old value on show. */
  data: T | undefined;
  error: string | undefined;
  reload: () => void;
}

/** Runs `load` when `name` changes. An answer for an earlier name is never shown. */
export function useLoad<T>(name: string, load: () => Promise<T>): Load<T> {
  const [state, setState] = useState<{ name?: string; data?: T; error?: string }>({});
  const latest = useRef({ load, reload: (): void => undefined });
  latest.current.load = load;

  useEffect(() => {
    const run = { isCurrent: true, isBusy: false, asked: 0 };
    // A reload waits for the load under way, or a slow failure would never be shown.
    const work = async (): Promise<void> => {
      run.isBusy = true;
      for (let done = 0; done < run.asked && run.isCurrent;) {
        done = run.asked;
        const next = await latest.current.load().then(
          (data) => ({ data, error: undefined }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        setState((old) => (run.isCurrent ? { ...(old.name === name && old), name, ...next } : old));
      }
      run.isBusy = false;
    };
    latest.current.reload = () => {
      run.asked += 1;
      if (!run.isBusy) void work();
    };
    latest.current.reload();
    return () => void (run.isCurrent = false);
  }, [name]);

  const reload = useCallback(() => latest.current.reload(), []);
  const { data, error } = state.name === name ? state : ({} as typeof state);
  return { data, error, reload };
}

export function useGet<T>(path: string, query?: Query): Load<T> {
  return useLoad(withQuery(path, query), () => get<T>(path, query));
}

export interface Action<Args extends unknown[]> {
  run: (...args: Args) => void;
  isBusy: boolean;
  error: string | undefined;
}

/** Work that a click starts. A second click does nothing until the first has ended. */
export function useAction<Args extends unknown[]>(
  work: (...args: Args) => Promise<unknown>,
): Action<Args> {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const isRunning = useRef(false);
  const run = (...args: Args): void => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    void (async () => {
      let error: string | undefined;
      try {
        await work(...args);
      } catch (cause) {
        error = messageOf(cause);
      }
      isRunning.current = false;
      setState({ isBusy: false, error });
    })();
  };
  return { run, isBusy: state.isBusy, error: state.error };
}

const PAGE_ITEMS = 100;

export interface Paged<T> extends Load<T[]> {
  /** Absent at the end of the list. */
  more: Action<[]> | undefined;
}

/** A list that is fetched a page at a time. A reload fetches as much as was on show. */
export function usePaged<T>(path: string, query: Query = {}): Paged<T> {
  type Part = Page<T, string | number | undefined>;
  const name = withQuery(path, query);
  const wanted = useRef({ name, items: 1 });
  if (wanted.current.name !== name) wanted.current = { name, items: 1 };

  // A page may be empty and still have more.
  async function readOn(from: Part, items: number): Promise<Part> {
    let all = from;
    while (all.more && all.items.length < items) {
      const page = await get<Part>(path, { ...query, after: all.cursor, limit: PAGE_ITEMS });
      all = { ...page, items: [...all.items, ...page.items] };
    }
    return all;
  }

  const first = useLoad(name, () =>
    readOn({ items: [], cursor: undefined, more: true }, wanted.current.items),
  );
  const [longer, setLonger] = useState<{ base: Part | undefined; all: Part }>();
  const all = longer && longer.base === first.data ? longer.all : first.data;
  const more = useAction(async () => {
    if (!all) return;
    const next = await readOn(all, all.items.length + 1);
    wanted.current.items = next.items.length;
    setLonger({ base: first.data, all: next });
  });
  return { ...first, data: all?.items, more: all?.more ? more : undefined };
}
