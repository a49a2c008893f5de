import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf, Refusal } from '../api/refusal';
import { toast } from './states';

export interface Action<Args extends unknown[]> {
  run: (...args: Args) => void;
  isBusy: boolean;
  error: string | undefined;
  /** The refusal behind `error`, if it was one. */
  refusal?: Refusal;
}

/** Work that a click starts. A second click does nothing until the first has ended. */
export function useAction<Args extends unknown[]>(
  work: (...args: Args) => Promise<unknown>,
): Action<Args> {
  type State = Omit<Action<Args>, 'run'>;
  const [state, setState] = useState<State>({ isBusy: false, error: undefined });
  const life = useRef({ isRunning: false, isShown: true }).current;
  useLayoutEffect(() => () => void (life.isShown = false), []);

  async function attempt(args: Args): Promise<void> {
    try {
      await work(...args);
      setState({ isBusy: false, error: undefined });
    } catch (cause) {
      const error = messageOf(cause);
      setState({ isBusy: false, error, refusal: cause instanceof Refusal ? cause : undefined });
      // What was refused may have lost its button, as a payout does that has just been paid.
      if (!life.isShown) toast(error, 'bad');
    }
    life.isRunning = false;
  }

  const run = (...args: Args): void => {
    if (life.isRunning) return;
    life.isRunning = true;
    setState({ isBusy: true, error: undefined });
    void attempt(args);
  };
  return { ...state, run };
}
