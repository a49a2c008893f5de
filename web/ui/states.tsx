import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import type { Load } from '../api/cache';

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
const shownToast = signal<{ text: string; tone: 'good' | 'bad' } | undefined>(undefined);
let toastTimer: number | undefined;

/** Says that something was done. A failure that has no place of its own stays until it is closed. */
export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  shownToast.value = { text, tone };
  clearTimeout(toastTimer);
  if (tone === 'good') toastTimer = window.setTimeout(closeToast, TOAST_MS);
}

function closeToast(): void {
  shownToast.value = undefined;
}

export function Toast(): VNode {
  const { text, tone } = shownToast.value ?? {};
  return (
    <>
      <div role="status">{tone === 'good' && <p class="toast">{text}</p>}</div>
      {tone === 'bad' && (
        <p class="toast bad row" role="alert">
          {text}
          <button type="button" onClick={closeToast}>
            Close
          </button>
        </p>
      )}
    </>
  );
}
