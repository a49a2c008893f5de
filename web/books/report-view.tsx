import type { VNode } from 'preact';
import type { Report } from '../../protocol/http/books';
import { REPORT_LINES } from '../../protocol/report-labels';
import { UNPOLLED, useGet } from '../api/cache';
import { money, number } from '../ui/format';
import { useMonth } from '../ui/month';
import { Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { Card } from '../ui/view';
import { MonthDocument } from './month-document';

export function ReportView(): VNode {
  const { period } = useMonth();
  const load = useGet<Report>('/v1/report', period, UNPOLLED);
  return (
    <MonthDocument name="Report">
      <Loaded of={load}>
        {(report) => (
          <Card>
            <Table
              label="Report"
              rows={REPORT_LINES}
              keyOf={([figure]) => figure}
              columns={[
                { title: 'Figure', cell: ([, label]) => label },
                {
                  title: 'Coins',
                  kind: 'number',
                  cell: ([figure]) => number(report[figure].coins),
                },
                {
                  title: 'Money',
                  kind: 'number',
                  cell: ([figure]) => money(...report[figure].money),
                },
              ]}
            />
          </Card>
        )}
      </Loaded>
    </MonthDocument>
  );
}
