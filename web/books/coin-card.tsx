import type { VNode } from 'preact';
import { type Coin, worth } from '../../protocol/money';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { money } from '../ui/format';
import { toast } from '../ui/states';
import { Card } from '../ui/view';

async function save(form: Values): Promise<void> {
  const coin = { currency: form.raw('coin.currency'), value: form.raw('coin.value') };
  await write('PATCH', '/v1/settings', { coin });
  toast('What a coin is worth has been saved.');
}

export function CoinCard({ coin }: { coin: Coin | undefined }): VNode {
  const change = (
    <DialogButton
      label={coin ? 'Change currency' : 'Set currency'}
      title="What is a coin worth?"
      submit="Save currency"
      onSubmit={save}
    >
      <div class="fields">
        <Field label="Currency" hint="Such as EUR.">
          <input name="coin.currency" required autocomplete="off" defaultValue={coin?.currency} />
        </Field>
        <Field label="Value of one coin">
          <input
            name="coin.value"
            required
            inputMode="decimal"
            autocomplete="off"
            defaultValue={coin?.value ?? '1'}
          />
        </Field>
      </div>
      <p class="notice warn">
        This also holds for the coins that accounts have now. Earlier statements and pending payouts
        keep their amounts.
      </p>
    </DialogButton>
  );
  return (
    <Card title="Currency" actions={change}>
      <p>
        {coin
          ? `A coin is worth ${money(worth(1, coin))}.`
          : 'None is set, and a coin is one unit of money.'}
      </p>
    </Card>
  );
}
