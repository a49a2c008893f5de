import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import type { Load } from '../api/hooks';

export function Loading(): VNode {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Problem({
  error,
  retry,
}: {
  error: string | undefined;
  retry?: () => void;
}): VNode | null {
  if (error === undefined) return null;
  return (
    <div class="notice bad row spread" role="alert">
      <span>{error}</span>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p>
        <strong>{title}</strong>
      </p>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

interface LoadedProps<T> {
  of: Load<T>;
  children: (data: T) => ComponentChildren;
}

/** What was loaded, or that it is on its way, or why it is not. */
export function Loaded<T>({ of: { data, error, reload }, children }: LoadedProps<T>): VNode {
  return (
    <>
      <Problem error={error} retry={reload} />
      {data === undefined ? error === undefined && <Loading /> : children(data)}
    </>
  );
}

const TOAST_MS = 6000;
const toastText = signal('');
let toastTimer: number | undefined;

/** Says that something was done. A failure stays in view instead, as a `Problem`. */
export function toast(text: string): void {
  toastText.value = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (toastText.value = ''), TOAST_MS);
}

export function Toast(): VNode {
  return <div role="status">{toastText.value && <p class="toast">{toastText.value}</p>}</div>;
}
