import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf, refusalFrom, unreachable } from '../api/refusal';
import { Problem } from './states';

/**
 * A browser drops a refused download without a word, so the gateway is asked first. Gives the
 * address of the sidecar, if the file cannot carry its caption.
 */
async function save(url: string): Promise<string | undefined> {
  const reply = await fetch(url).catch(() => Promise.reject(unreachable()));
  if (!reply.ok) throw refusalFrom(await reply.json().catch(() => undefined));
  await reply.body?.cancel();
  const sidecar = /<(.+)>; rel="describedby"/.exec(reply.headers.get('Link') ?? '')?.[1];
  for (const href of [url, sidecar ?? []].flat()) {
    Object.assign(document.createElement('a'), { href, download: '' }).click();
  }
  return sidecar;
}

interface DownloadProps {
  href: string;
  isPrimary?: boolean;
  autofocus?: boolean;
  children: ComponentChildren;
}

export function Download({ href, isPrimary, autofocus, children }: DownloadProps): VNode {
  const [error, setError] = useState<string>();
  const [sidecar, setSidecar] = useState<string>();
  function onClick(event: Event): void {
    event.preventDefault();
    setError(undefined);
    save(href).then(setSidecar, (cause: unknown) => setError(messageOf(cause)));
  }
  return (
    <>
      <a class={isPrimary ? 'button primary' : 'button'} {...{ href, autofocus, onClick }} download>
        {children}
      </a>
      {sidecar && (
        <small role="status">
          This file cannot be changed, so its present caption is in a{' '}
          <a href={sidecar} download>
            sidecar
          </a>
          .
        </small>
      )}
      <Problem error={error} />
    </>
  );
}
