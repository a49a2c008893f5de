import type { VNode } from 'preact';
import type { PricedPayout } from '../../protocol/http/books';
import type { PublicAccount } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { useGet } from '../api/cache';
import { accountPath } from '../api/read';
import { write } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Field, Form, type Values } from '../ui/form';
import { coins, money, time } from '../ui/format';
import { Problem, toast } from '../ui/states';
import { Fact } from '../ui/view';
import { FEE_ACCOUNT } from './account-link';

export interface Settlement {
  payout: PricedPayout;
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
  const sum = payout.money && money(payout.money);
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
