import type { VNode } from 'preact';
import type { Listing } from './listing';

export function LiveState({ listing }: { listing: Listing }): VNode {
  const isLive = listing.isLive.value;
  return (
    <small class={`live ${isLive ? 'on' : ''}`} role="status">
      {isLive !== undefined && (isLive ? 'Live' : 'Offline')}
    </small>
  );
}
