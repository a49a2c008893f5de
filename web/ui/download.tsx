import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf, refusalFrom, unreachable } from '../api/refusal';
import { Problem } from './states';

/** A browser drops a refused download without a word, so the gateway is asked first. */
async function save(url: string): Promise<void> {
  const reply = await fetch(url).catch(() => Promise.reject(unreachable()));
  if (!reply.ok) throw refusalFrom(await reply.json().catch(() => undefined));
  await reply.body?.cancel();
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}

interface DownloadProps {
  href: string;
  isPrimary?: boolean;
  autofocus?: boolean;
  children: ComponentChildren;
}

export function Download({ href, isPrimary, autofocus, children }: DownloadProps): VNode {
  const [error, setError] = useState<string>();
  function onClick(event: Event): void {
    event.preventDefault();
    setError(undefined);
    save(href).catch((cause: unknown) => setError(messageOf(cause)));
  }
  return (
    <>
      <a class={isPrimary ? 'button primary' : 'button'} {...{ href, autofocus, onClick }} download>
        {children}
      </a>
      <Problem error={error} />
    </>
  );
}
