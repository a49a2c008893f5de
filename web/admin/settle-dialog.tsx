import type { VNode } from 'preact';
import type { Payout } from '../../protocol/accounting';
import type { StatementLine } from '../../protocol/http/books';
import type { Page, PublicAccount } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { UNPOLLED, useGet } from '../api/cache';
import { accountPath } from '../api/read';
import { write } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Field, Form, type Values } from '../ui/form';
import { coins, money, time, unsigned } from '../ui/format';
import { Problem, toast } from '../ui/states';
import { Fact } from '../ui/view';
import { FEE_ACCOUNT } from './account-link';

export interface Settlement {
  payout: Payout;
  status: 'paid' | 'rejected';
}

export function SettleDialog({
  payout,
  status,
  onClose,
}: Settlement & { onClose: () => void }): VNode {
  const enabled = payout.account !== FEE_ACCOUNT;
  const account = useGet<PublicAccount>(accountPath(payout.account), {}, { enabled });
  const { profile, resetAt, status: standing } = account.data ?? {};
  // A payout keeps the worth of the moment when it was asked for, which its statement line has.
  const query = { account: payout.account, from: payout.requestedAt };
  const lines = useGet<Page<StatementLine>>('/v1/statement', query, UNPOLLED);
  const line = lines.data?.items.find(({ source }) => source === payout.id);
  const sum = line && money(unsigned({ amount: line.money, currency: line.currency }));
  const amount = coins(payout.amount);
  const isPaid = status === 'paid';

  async function settle(form: Values): Promise<void> {
    const reference = form.text('reference');
    await write('POST', `/v1/payouts/${payout.id}/settle`, { status, reference });
    toast(
      isPaid
        ? `Marked as paid.${enabled ? ` Now send ${payout.account} ${sum ?? 'the money'}.` : ''}`
        : `${amount} went back to ${payout.account}.`,
    );
    onClose();
  }

  return (
    <Dialog
      title={isPaid ? `Mark ${amount} as paid?` : `Reject a payout of ${amount}?`}
      onClose={onClose}
    >
      <Form
        submit={isPaid ? 'Mark paid' : 'Reject payout'}
        isDangerous={!isPaid}
        onSubmit={settle}
        onCancel={onClose}
      >
        <dl class="facts">
          <Fact label="For">
            <strong>{payout.account}</strong>
          </Fact>
          <Fact label="Money">{sum}</Fact>
          <Fact label="Calls itself">{profile?.displayName}</Fact>
          <Fact label="Contact">{profile?.contact}</Fact>
          <Fact label="Asked">{time(payout.requestedAt)}</Fact>
          <Fact label="Last reset">{resetAt && time(resetAt)}</Fact>
        </dl>
        <Problem error={account.error} retry={account.reload} />
        <Problem error={lines.error} retry={lines.reload} />
        {standing === 'suspended' && (
          <p class="notice warn">This account is suspended, so it cannot be paid.</p>
        )}
        <p>
          This is final.{' '}
          {isPaid ? 'The coins leave the market.' : 'The coins go back to the wallet.'}
        </p>
        <Field
          label={isPaid ? 'Transfer reference' : 'Reason'}
          hint="Optional. No bank details: the ledger keeps this for ever."
        >
          <input name="reference" maxLength={LIMITS.referenceLength} autocomplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}
