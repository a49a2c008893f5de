import type { VNode } from 'preact';
import type { Asset } from '../../protocol/asset';
import { isEmbargoed } from '../ui/format';
import { Badge } from '../ui/view';

/** What a desk must know of an asset before it looks closer. */
export function Badges({ asset }: { asset: Asset }): VNode {
  const { status, instructions, usageTerms } = asset;
  if (status === 'killed') return <Badge tone="bad">Killed</Badge>;
  return (
    <>
      {status === 'sold' && <Badge>Sold</Badge>}
      {status === 'withdrawn' && <Badge>Withdrawn</Badge>}
      {isEmbargoed(asset) && <Badge tone="warn">Embargo</Badge>}
      {(instructions ?? usageTerms) !== null && <Badge tone="warn">Restrictions</Badge>}
    </>
  );
}
