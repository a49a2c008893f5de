import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { LIMITS } from '../../protocol/limits';
import type { Receipt } from '../../protocol/trade';
import { SearchBox, useParameter } from '../ui/search-box';
import { type Part, UNPOLLED, useAsset, useGet, useParts } from '../api/cache';
import { get, getAll, downloadUrl, withQuery } from '../api/read';
import { AssetLink } from '../ui/asset-link';
import { Dialog } from '../ui/dialog';
import { Download } from '../ui/download';
import { capitalised, coins, number, refundProgress, time, zonedTime } from '../ui/format';
import { Empty } from '../ui/states';
import { PagedTable } from '../ui/table';
import { Badge, Card, Fact, type Tone, View } from '../ui/view';
import { TermsFacts } from './terms';

const TONES: Record<Receipt['status'], Tone> = {
  active: 'good',
  expired: 'plain',
  killed: 'bad',
  refunded: 'bad',
};

const MONTH_MS = 30 * 86_400_000;

/**
 * The API lists oldest first, so the newest are found by going back a month at a time. A search is
 * read whole, since only its matches are sent.
 */
async function readLicences(q: string, before: Part<Receipt>['cursor']): Promise<Part<Receipt>> {
  const path = '/v1/licences';
  if (q)
    return { items: (await getAll<Receipt>(path, { q })).reverse(), cursor: before, more: false };
  const start = Number(before ?? Date.now()) - MONTH_MS;
  const from = new Date(start).toISOString();
  const to = before === undefined ? undefined : new Date(before).toISOString();
  const [receipts, older] = await Promise.all([
    getAll<Receipt>(path, { from, to }),
    get<Part<Receipt>>(path, { to: from, limit: 1 }),
  ]);
  return { items: receipts.reverse(), cursor: start, more: older.items.length > 0 };
}

export function LicencesView(): VNode {
  const q = useParameter('q');
  const licences = useParts(
    withQuery('/v1/licences', { q }),
    (before) => readLicences(q, before),
    UNPOLLED,
  );
  const [opened, setOpened] = useState<string>();
  const receipt = licences.data?.find(({ id }) => id === opened);
  const empty = q ? (
    <Empty title={`No licence matches “${q}”.`} />
  ) : (
    <Empty title="No licences yet.">
      <Link href="/">Find a picture</Link>
    </Empty>
  );
  return (
    <View
      title="Licences"
      lead="What you have bought, newest first."
      actions={
        <SearchBox
          parameter="q"
          label="Caption, name or reference"
          maxLength={LIMITS.queryLength}
        />
      }
    >
      <Card>
        <PagedTable
          label="Licences"
          of={licences}
          empty={empty}
          keyOf={({ id }) => id}
          columns={[
            { title: 'Picture', cell: ({ asset }) => <AssetLink id={asset} /> },
            { title: 'Licence', cell: ({ licence }) => capitalised(licence) },
            { title: 'Bought', cell: ({ issuedAt }) => time(issuedAt) },
            {
              title: 'Status',
              cell: ({ status, refund }) => (
                <span>
                  <Badge tone={TONES[status]}>{capitalised(status)}</Badge>{' '}
                  {status === 'killed' && refund && <small>{refundProgress(refund)}</small>}
                </span>
              ),
            },
            { title: 'Coins', kind: 'number', cell: ({ price }) => number(price) },
            {
              title: 'Actions',
              kind: 'actions',
              cell: (receipt) => (
                <>
                  {receipt.status === 'active' && (
                    <Download href={downloadUrl(receipt.asset)}>Download</Download>
                  )}
                  <button type="button" onClick={() => setOpened(receipt.id)}>
                    Receipt
                  </button>
                </>
              ),
            },
          ]}
        />
      </Card>
      {receipt && <ReceiptDialog receipt={receipt} onClose={() => setOpened(undefined)} />}
    </View>
  );
}

function ReceiptDialog({ receipt, onClose }: { receipt: Receipt; onClose: () => void }): VNode {
  const { id, licence, status, expiresAt, terms } = receipt;
  // An embargo can be added or extended after the sale.
  const { embargo } = useAsset(receipt.asset, true) ?? terms;
  const market = useGet<{ certificates?: true }>('/v1/licences', { limit: 1 }, UNPOLLED);
  return (
    <Dialog title={`Receipt ${id}`} onClose={onClose}>
      <dl class="facts">
        <Fact label="Licence">{`${capitalised(licence)}, ${status}`}</Fact>
        <Fact label="Picture">{`${receipt.asset}, version ${receipt.version}, by ${receipt.photographer}`}</Fact>
        <Fact label="Paid">{coins(receipt.price)}</Fact>
        <Fact label="Refund">{receipt.refund && refundProgress(receipt.refund)}</Fact>
        <Fact label="Bought">{zonedTime(receipt.issuedAt)}</Fact>
        <Fact label="Ends">{expiresAt && zonedTime(expiresAt)}</Fact>
        <Fact label="Reference">{receipt.reference}</Fact>
        <TermsFacts terms={{ ...terms, embargo }} />
      </dl>
      <div class="row form-buttons">
        {market.data?.certificates && (
          <Download href={`/v1/licences/${id}/certificate`}>Signed certificate</Download>
        )}
        <a class="button" href={`/v1/licences/${id}`} download={`receipt-${id}.json`}>
          Save as JSON
        </a>
        <button type="button" class="primary" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
