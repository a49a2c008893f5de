import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import { generatedLabel } from '../../protocol/source-type';
import { useAsset } from '../api/cache';
import { hasPreview, previewUrl } from '../api/read';
import { isEmbargoed, nameOf } from './format';
import { Badge } from './view';

/** A thumbnail and a name, for a row that has only an id. They are fetched when it comes into view. */
export function AssetLink({ id }: { id: string }): VNode {
  const ref = useRef<HTMLSpanElement>(null);
  const [isSeen, setSeen] = useState(false);
  // Without it, the id alone is still a working link.
  const shown = useAsset(id, isSeen);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => {
      if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      setSeen(true);
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return (
    <Link href={`/assets/${id}`} class="asset-link">
      <span ref={ref} class="thumb">
        {shown && hasPreview(shown) && <img src={previewUrl(shown, 'thumbnail')} alt="" />}
      </span>
      <bdi>{shown ? nameOf(shown) : id}</bdi>
      {shown && <GeneratedBadge asset={shown} />}
      {shown?.status === 'killed' && <Badge tone="bad">Killed</Badge>}
      {shown && shown.status !== 'killed' && isEmbargoed(shown) && (
        <Badge tone="warn">Embargoed</Badge>
      )}
    </Link>
  );
}

export function GeneratedBadge({ asset }: { asset: Asset }): VNode | null {
  const label = generatedLabel(asset);
  return label === null ? null : <Badge tone="warn">{label}</Badge>;
}
