import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import { TEXT_LABELS, TEXT_NAMES } from '../../protocol/text-labels';
import type { Load } from '../api/cache';
import { capitalised, time } from '../ui/format';
import { Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { Card } from '../ui/view';

const COMPARED: Partial<Record<keyof Asset, string>> = {
  sha256: 'file',
  fileName: 'file name',
  ...Object.fromEntries(TEXT_NAMES.map((name) => [name, TEXT_LABELS[name].toLowerCase()])),
  takenAt: 'date taken',
  topics: 'topics',
  prices: 'prices',
  embargo: 'embargo',
  credentials: 'Content Credentials',
};

function whatChanged(asset: Asset, before: Asset | undefined): string {
  if (!before) return 'Published';
  if (asset.redacted) return 'Redacted';
  if (asset.withdrawnBy !== before.withdrawnBy) return `By an admin: ${asset.status}`;
  if (asset.status !== before.status) return capitalised(asset.status);
  const changed = (Object.keys(COMPARED) as (keyof Asset)[]).filter(
    (field) => JSON.stringify(asset[field]) !== JSON.stringify(before[field]),
  );
  const editor = changed.includes('caption') && asset.editedBy ? `, by ${asset.editedBy}` : '';
  return `Changed: ${changed.map((field) => COMPARED[field]).join(', ')}${editor}`;
}

export function Versions({ of, shown }: { of: Load<Asset[]>; shown: number }): VNode {
  return (
    <Card title="Versions">
      <Loaded of={of}>
        {(versions) => (
          <Table
            label="Versions"
            rows={versions.toReversed()}
            keyOf={({ version }) => String(version)}
            columns={[
              {
                title: 'Version',
                cell: ({ id, version }) =>
                  version === shown ? (
                    <strong>{version} (shown)</strong>
                  ) : (
                    <Link href={`/assets/${id}?version=${version}`} replace>
                      Version {version}
                    </Link>
                  ),
              },
              { title: 'When', cell: ({ updatedAt }) => time(updatedAt) },
              { title: 'What', cell: (asset) => whatChanged(asset, versions[asset.version - 2]) },
              {
                title: 'Reason',
                cell: ({ reason }) => reason && <bdi class="wraps">{reason}</bdi>,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
