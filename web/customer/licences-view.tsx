import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import type { Receipt } from '../../protocol/trade';
import { useGet, useLoad } from '../api/hooks';
import { getAll, originalUrl } from '../api/read';
import { wallet } from '../api/session';
import { AssetLink } from '../ui/asset-link';
import { Dialog } from '../ui/dialog';
import { Download } from '../ui/download';
import { capitalised, coins, number, refundProgress, time, zonedTime } from '../ui/format';
import { MonthPicker, useMonth } from '../ui/month';
import { Empty, Loaded } from '../ui/states';
import { Badge, Card, Fact, type Tone, View } from '../ui/view';
import { NewestFirst } from './newest-first';
import { TermsFacts } from './terms';

const TONES: Record<Receipt['status'], Tone> = {
  active: 'good',
  expired: 'plain',
  killed: 'bad',
  refunded: 'bad',
};

export function LicencesView(): VNode {
  const { name, period } = useMonth();
  const load = useLoad(period.from, () => getAll<Receipt>('/v1/licences', period));
  // A purchase elsewhere and a refund both show in the wallet.
  useEffect(() => {
    if (load.data) load.reload();
  }, [wallet.value?.balance, wallet.value?.owed]);
  const [opened, setOpened] = useState<Receipt>();
  return (
    <View title="Licences" lead="What you have bought, by month." actions={<MonthPicker />}>
      <Loaded of={load}>
        {(receipts) =>
          receipts.length === 0 ? (
            <Empty title={`No licences were bought in ${name}.`}>
              <Link href="/">Find a picture</Link>
            </Empty>
          ) : (
            <Card>
              <NewestFirst
                label="Licences"
                rows={receipts}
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
                          <Download href={originalUrl(receipt.asset)}>Download</Download>
                        )}
                        <button type="button" onClick={() => setOpened(receipt)}>
                          Receipt
                        </button>
                      </>
                    ),
                  },
                ]}
              />
            </Card>
          )
        }
      </Loaded>
      {opened && <ReceiptDialog receipt={opened} onClose={() => setOpened(undefined)} />}
    </View>
  );
}

function ReceiptDialog({ receipt, onClose }: { receipt: Receipt; onClose: () => void }): VNode {
  const { id, licence, status, expiresAt, terms } = receipt;
  // An embargo can be added or extended after the sale.
  const { embargo } = useGet<Asset>(`/v1/assets/${receipt.asset}`).data ?? terms;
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
