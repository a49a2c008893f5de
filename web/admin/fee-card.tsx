import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { type Settings } from '../../protocol/trade';
import { basedWrite } from '../api/based-write';
import { useWallet } from '../api/cache';
import { get } from '../api/read';
import { invalid } from '../api/refusal';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { coins } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { Card } from '../ui/view';
import { FEE_ACCOUNT } from './account-link';
import { basisPointsOf, percentageOf } from './percentage';

export function FeeCard({ basisPoints }: { basisPoints: number }): VNode {
  const collected = useWallet(FEE_ACCOUNT);
  const based = basedWrite(basisPoints, async () => {
    const { feeBasisPoints: now } = await get<Settings>('/v1/settings');
    return { basedOn: now, changes: [`The fee is now ${percentageOf(now)}%.`] };
  });

  async function save(form: Values): Promise<void> {
    const feeBasisPoints = basisPointsOf(form.raw('fee'));
    if (feeBasisPoints === undefined) {
      throw invalid('fee', 'Give a percentage from 0 to 100, with at most two decimals.');
    }
    await based((basedOn) => write('PATCH', '/v1/settings', { feeBasisPoints, basedOn }));
    toast(`The fee is now ${percentageOf(feeBasisPoints)}%.`);
  }

  const change = (
    <DialogButton label="Change fee" title="Change the fee" submit="Save fee" onSubmit={save}>
      <Field label="Fee in percent" hint="Such as 12.5 or 12,5. It applies to later orders only.">
        <input
          name="fee"
          required
          inputMode="decimal"
          autocomplete="off"
          defaultValue={percentageOf(basisPoints)}
        />
      </Field>
    </DialogButton>
  );
  return (
    <Card title="Fee" actions={change}>
      <p>
        <span class="admin-fee">{percentageOf(basisPoints)}%</span>{' '}
        <span class="muted">of each sale, out of the photographer’s share</span>
      </p>
      <Loaded of={collected}>
        {({ balance }) => (
          <p>
            The market holds {coins(balance)} in fees.{' '}
            <Link href={`/wallet?account=${FEE_ACCOUNT}`}>Statement of fees</Link>
          </p>
        )}
      </Loaded>
    </Card>
  );
}
