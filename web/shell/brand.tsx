import type { VNode } from 'preact';

const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src={icon} alt="" width="26" height="26" />
      HyperPubSub
    </span>
  );
}
