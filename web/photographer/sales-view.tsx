import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { StatementRow } from '../../protocol/accounting';
import { UNPOLLED, useAll, useWallet } from '../api/cache';
import { AssetLink } from '../ui/asset-link';
import { coins, number } from '../ui/format';
import { MonthPicker, useMonth } from '../ui/month';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { Card, Figure, View } from '../ui/view';
import { type AssetTally, earningsOf } from './earnings';
import { EarningsChart } from './earnings-chart';

const BEST_SELLERS = 10;

export function SalesView(): VNode {
  const { name, period } = useMonth();
  const rows = useAll<StatementRow>('/v1/statement', period, UNPOLLED);
  const earnings = { ...rows, data: rows.data && earningsOf(rows.data, period) };
  const owes = useWallet().data?.owes ?? 0;
  return (
    <View
      title="Sales"
      lead="In coins, by UTC days. A refund counts on the day when it is paid."
      actions={<MonthPicker />}
    >
      {owes > 0 && (
        <p class="notice warn">
          You still owe {coins(owes)} in refunds. They are not in these figures until later earnings
          have paid them.
        </p>
      )}
      <Loaded of={earnings}>
        {({ total, days, assets }) =>
          assets.length === 0 ? (
            <Empty title={`No sales in ${name}`}>
              <Link href="/upload">Upload pictures</Link>, and what they earn appears here.
            </Empty>
          ) : (
            <>
              <dl class="figures">
                <Figure label="Net earnings">{number(total.net)}</Figure>
                <Figure label="Licences sold">{number(total.sold)}</Figure>
                <Figure label="Sales">{number(total.sales)}</Figure>
                <Figure label={`Refunds (${number(total.refunded.size)})`}>
                  {number(total.refunds)}
                </Figure>
                <Figure label="Market’s fees">{number(total.fees)}</Figure>
              </dl>
              <Card title="Net earnings per day">
                <EarningsChart days={days} />
              </Card>
              <BestSellers assets={assets} />
            </>
          )
        }
      </Loaded>
    </View>
  );
}

function BestSellers({ assets }: { assets: AssetTally[] }): VNode {
  const [isWhole, setWhole] = useState(false);
  return (
    <Card title="Best sellers">
      <Table
        label="Best sellers"
        rows={isWhole ? assets : assets.slice(0, BEST_SELLERS)}
        keyOf={({ asset }) => asset}
        columns={[
          { title: 'Picture', cell: ({ asset }) => <AssetLink id={asset} /> },
          { title: 'Sold', kind: 'number', cell: ({ sold }) => number(sold) },
          { title: 'Refunded', kind: 'number', cell: ({ refunded }) => number(refunded.size) },
          { title: 'Net', kind: 'number', cell: ({ net }) => number(net) },
        ]}
      />
      {!isWhole && assets.length > BEST_SELLERS && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show all {number(assets.length)}
        </button>
      )}
    </Card>
  );
}
