import type { VNode } from 'preact';
import type { PayoutRun } from '../../protocol/accounting';
import type { RunPlan, Transfer } from '../../protocol/http/books';
import { LIMITS } from '../../protocol/limits';
import { inFours } from '../../protocol/money';
import { AccountLink } from '../admin/account-link';
import { UNPOLLED, useGet } from '../api/cache';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Download } from '../ui/download';
import { Field, type Values } from '../ui/form';
import { coins, counted, money, time } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge, Card } from '../ui/view';

const COLUMNS: Column<Transfer>[] = [
  { title: 'To', cell: ({ payout }) => <AccountLink name={payout.account} /> },
  { title: 'Holder', cell: ({ to }) => <bdi>{to.holder}</bdi> },
  {
    title: 'IBAN',
    cell: ({ to, changedAt }) => (
      <span>
        {inFours(to.iban)} {changedAt && <Badge tone="warn">{`Changed ${time(changedAt)}`}</Badge>}
      </span>
    ),
  },
  { title: 'Money', kind: 'number', cell: (transfer) => money(transfer.money) },
];

const summary = ({ transfers, totals }: RunPlan): string =>
  `${counted(transfers.length, 'payout')}, ${money(...totals)} in all`;

export function RunCard(): VNode {
  const load = useGet<RunPlan>('/v1/payout-runs/current', undefined, UNPOLLED);
  const plan = load.data;
  const actions =
    plan &&
    (plan.run ? (
      <Settle plan={plan} run={plan.run} />
    ) : (
      plan.transfers.length > 0 && <Start plan={plan} />
    ));
  return (
    <Card title={plan?.run ? 'Open payout run' : 'Next payout run'} actions={actions}>
      <Loaded of={load}>
        {(shown) => (
          <>
            {shown.run && (
              <div class="row">
                <span>
                  Locked {time(shown.run.openedAt)}: {summary(shown)}. Send one file to the bank,
                  once.
                </span>
                <Download href={`/v1/payout-runs/${shown.run.id}/file`} isPrimary>
                  SEPA file
                </Download>
                <Download href={`/v1/payout-runs/${shown.run.id}/file?format=csv`}>
                  CSV file
                </Download>
              </div>
            )}
            {shown.transfers.length > 0 ? (
              <Table
                label="Transfers"
                columns={COLUMNS}
                rows={shown.transfers}
                keyOf={({ payout }) => payout.id}
              />
            ) : (
              <p class="muted">There is nothing to send to the bank.</p>
            )}
            {shown.leftOut.map(({ payout, reason }) => (
              <small key={payout.id}>
                Left out: {coins(payout.amount)} to <bdi>{payout.account}</bdi>. {reason}
              </small>
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Start({ plan }: { plan: RunPlan }): VNode {
  const { transfers, basedOn } = plan;
  const changed = new Set(
    transfers.flatMap(({ payout, changedAt }) => (changedAt ? payout.account : [])),
  );
  const start = (): Promise<unknown> =>
    write('POST', '/v1/payout-runs', {
      payouts: transfers.map(({ payout }) => payout.id),
      basedOn,
    });
  return (
    <DialogButton
      label="Start run"
      class="primary"
      title={`Lock ${summary(plan)}?`}
      submit="Lock payouts"
      onSubmit={start}
    >
      <p>None of them can then be cancelled or refunded from, and you get the file for the bank.</p>
      {changed.size > 0 && (
        <p class="notice warn">These have changed their bank details: {[...changed].join(', ')}.</p>
      )}
    </DialogButton>
  );
}

function Settle({ plan, run }: { plan: RunPlan; run: PayoutRun }): VNode {
  const settle =
    (status: 'paid' | 'failed') =>
    async (form: Values): Promise<void> => {
      const body = { status, except: form.all('except'), reference: form.text('reference') };
      await write('POST', `/v1/payout-runs/${run.id}/settle`, body);
      toast(`The run is marked ${status}.`);
    };
  return (
    <>
      <DialogButton
        label="Run failed"
        title="Has the bank paid none of it?"
        submit="Mark run failed"
        isDangerous
        onSubmit={settle('failed')}
      >
        <p>The next run pays these again, so be certain that the bank will not.</p>
      </DialogButton>
      <DialogButton
        label="Run paid"
        class="primary"
        title={`Mark ${summary(plan)} as paid?`}
        submit="Mark run paid"
        onSubmit={settle('paid')}
      >
        <details>
          <summary>The bank did not pay all of them</summary>
          {plan.transfers.map(({ payout, money: amount }) => (
            <label key={payout.id} class="admin-note">
              <input type="checkbox" name="except" value={payout.id} /> Not paid: {money(amount)} to{' '}
              <bdi>{payout.account}</bdi>
            </label>
          ))}
        </details>
        <Field label="Reference" hint="Optional. No bank details: the ledger keeps this for ever.">
          <input name="reference" maxLength={LIMITS.referenceLength} autocomplete="off" />
        </Field>
      </DialogButton>
    </>
  );
}
