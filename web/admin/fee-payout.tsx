import type { VNode } from 'preact';
import type { Payout } from '../../protocol/accounting';
import type { Wallet } from '../../protocol/http/replies';
import { useGet } from '../api/hooks';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { coins } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { FEE_ACCOUNT } from './account-link';

export function FeePayout({ onDone }: { onDone: () => void }): VNode {
  async function ask(form: Values): Promise<void> {
    const body = { amount: form.whole('amount'), account: FEE_ACCOUNT };
    const { amount, status } = await write<Payout>('POST', '/v1/payouts', body);
    toast(`The payout of ${coins(amount)} in fees is ${status}.`);
    onDone();
  }
  return (
    <DialogButton label="Pay out fees" title="Pay out fees" submit="Ask for payout" onSubmit={ask}>
      <Fees />
      <Field label="Coins" hint="A later kill takes its fee back from later fees.">
        <input name="amount" required inputMode="numeric" autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function Fees(): VNode {
  return (
    <Loaded of={useGet<Wallet>('/v1/wallet', { account: FEE_ACCOUNT })}>
      {({ balance }) => <p>The market holds {coins(balance)} in fees.</p>}
    </Loaded>
  );
}
