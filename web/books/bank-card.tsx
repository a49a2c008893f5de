import type { VNode } from 'preact';
import type { BankDetails, BankStanding } from '../../protocol/http/books';
import { inFours } from '../../protocol/money';
import { useGet } from '../api/cache';
import { me } from '../api/session';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { time } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { Card, Fact } from '../ui/view';

const PATH = '/v1/bank-details';

export function BankFacts({ holder, iban, bic }: BankDetails): VNode {
  return (
    <>
      <Fact label="Holder">{holder}</Fact>
      <Fact label="IBAN">{inFours(iban)}</Fact>
      <Fact label="BIC">{bic}</Fact>
    </>
  );
}

async function save(form: Values): Promise<void> {
  const password = form.raw('password') || undefined;
  await write('PUT', PATH, {
    holder: form.raw('holder'),
    iban: form.raw('iban'),
    bic: form.text('bic'),
    password,
  });
  toast('The bank details are saved.');
}

/** The caller's own, or for an admin another account's, which she can only read. */
export function BankCard({ account, about }: { account?: string; about?: string }): VNode | null {
  const scopes = me.value?.key.scopes ?? [];
  const maySee = scopes.some((scope) => ['all', 'payout', 'admin'].includes(scope));
  const load = useGet<BankStanding>(PATH, { account }, { enabled: maySee });
  if (!maySee) return null;
  const details = load.data?.details;
  const actions = account === undefined && load.data && scopes.includes('all') && (
    <>
      {details && (
        <DialogButton
          label="Erase"
          title="Erase the bank details?"
          submit="Erase details"
          isDangerous
          onSubmit={() => write('DELETE', PATH)}
        >
          <p>A payout that is already on its way to the bank still goes to them.</p>
        </DialogButton>
      )}
      <DialogButton
        label={details ? 'Change details' : 'Add details'}
        title="Bank details"
        submit="Save details"
        onSubmit={save}
      >
        <Field label="Holder" hint="The name as the bank has it.">
          <input name="holder" required autocomplete="name" defaultValue={details?.holder} />
        </Field>
        <Field label="IBAN">
          <input
            name="iban"
            required
            autocomplete="off"
            defaultValue={(details && inFours(details.iban)) || ''}
          />
        </Field>
        <Field label="BIC" hint="Optional.">
          <input name="bic" autocomplete="off" defaultValue={details?.bic} />
        </Field>
        {me.value?.hasPassword && (
          <Field label="Your password">
            <input name="password" type="password" required autocomplete="current-password" />
          </Field>
        )}
      </DialogButton>
    </>
  );
  return (
    <Card title="Bank details" actions={actions}>
      {about && <p class="muted">{about}</p>}
      <Loaded of={load}>
        {({ details: given, changedAt }) =>
          given ? (
            <dl class="facts">
              <BankFacts {...given} />
              <Fact label="Changed">{changedAt && time(changedAt)}</Fact>
            </dl>
          ) : (
            <p>None are given.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
