import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import { hasPreview, previewUrl } from '../api/read';

interface PictureProps {
  asset: Asset;
  size: 'preview' | 'thumbnail';
  alt: string;
}

/** An asset's preview, or the reason why there is none. */
export function Picture({ asset, size, alt }: PictureProps): VNode {
  const url = previewUrl(asset, size);
  const [failed, setFailed] = useState<string>();
  if (hasPreview(asset) && failed !== url) {
    return <img key={url} src={url} alt={alt} decoding="async" onError={() => setFailed(url)} />;
  }
  const extension = /\.(\w{1,5})$/.exec(asset.fileName)?.[1]?.toUpperCase();
  const kind = hasPreview(asset) ? 'Preview unavailable' : `${extension ?? 'A'} file`;
  return <span class="no-picture">{asset.status === 'killed' ? 'Do not use' : kind}</span>;
}
