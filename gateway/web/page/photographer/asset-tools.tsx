import type { VNode } from 'preact';
import type { Asset } from '../../../../protocol/asset';

export interface AssetToolsProps {
  asset: Asset;
  onChange: () => void;
}

/** What the caller may do to an asset besides buying it. */
export const AssetTools: (props: AssetToolsProps) => VNode | null = () => null;
