import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useLocation, useSearchParams } from 'wouter-preact';
import { withQuery } from '../api/read';

const PAUSE_MS = 250;

/** The value of one of the address's parameters, or `''`. */
export function useParameter(name: string): string {
  const [parameters] = useSearchParams();
  return parameters.get(name) ?? '';
}

interface SearchBoxProps {
  parameter: string;
  label: string;
  maxLength: number;
}

/** Puts what is typed in the address, once the typing pauses. */
export function SearchBox({ parameter, label, maxLength }: SearchBoxProps): VNode {
  const [path, navigate] = useLocation();
  const value = useParameter(parameter);
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    const box = input.current;
    const isTyping = timer.current !== undefined;
    if (box && !isTyping && box.value.trim() !== value) box.value = value;
  }, [value]);

  const search = (): void => {
    timer.current = undefined;
    const others = Object.fromEntries(new URLSearchParams(location.search));
    const query = { ...others, [parameter]: input.current?.value.trim() };
    navigate(withQuery(path, query), { replace: true });
  };
  return (
    <input
      ref={input}
      type="search"
      class="search-box"
      aria-label={label}
      placeholder={label}
      maxLength={maxLength}
      autocapitalize="none"
      onInput={() => {
        clearTimeout(timer.current);
        timer.current = window.setTimeout(search, PAUSE_MS);
      }}
    />
  );
}
