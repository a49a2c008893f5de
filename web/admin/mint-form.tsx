import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedMint, Page, PublicAccount, Wallet } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import type { Mint, MintOrder } from '../../protocol/trade';
import { accountPath, get } from '../api/read';
import { invalid } from '../api/refusal';
import { create } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Field, Form, type Values } from '../ui/form';
import { capitalised, coins, day, priced, time } from '../ui/format';
import { toast } from '../ui/states';
import { Card, Fact } from '../ui/view';
import { useParameter } from '../ui/search-box';

interface Draft {
  order: MintOrder;
  account: PublicAccount;
  wallet: Wallet;
  form: HTMLFormElement;
}

/** Finds out whom a mint would be for, and stops one that the market would only repeat or refuse. */
async function draftOf(values: Values): Promise<Draft> {
  const name = values.text('account') ?? '';
  const amount = values.whole('amount') ?? 0;
  const reference = values.text('reference') ?? '';
  if (amount < 1 || amount > LIMITS.mint) {
    throw invalid('amount', `A mint is of 1 to ${coins(LIMITS.mint)}.`);
  }
  // First, since it also vets the name that then goes into a path.
  const wallet = await get<Wallet>('/v1/wallet', { account: name });
  const [account, { items }] = await Promise.all([
    get<PublicAccount>(accountPath(wallet.account)),
    get<Page<ListedMint, number>>('/v1/mints', { reference }),
  ]);
  const [earlier] = items;
  if (earlier && !earlier.reversal) {
    throw invalid(
      'reference',
      `This reference minted ${coins(earlier.amount)} for ${earlier.account} on ${time(earlier.mintedAt)} (${earlier.id}). A reference mints only once.`,
    );
  }
  return {
    order: { account: account.name, amount, reference },
    account,
    wallet,
    form: values.form,
  };
}

export function MintForm(): VNode {
  const [draft, setDraft] = useState<Draft>();
  const close = (): void => setDraft(undefined);

  async function mint({ order, form }: Draft): Promise<void> {
    const { body: made, isNew } = await create<Mint>('/v1/mints', order);
    const what = `${coins(made.amount)} for ${made.account}`;
    toast(
      isNew
        ? `Minted ${what}.`
        : `Nothing was minted now. This reference minted ${what} on ${time(made.mintedAt)}.`,
    );
    form.reset();
    close();
  }

  return (
    <Card title="New mint">
      <Form submit="Review mint" onSubmit={(values) => draftOf(values).then(setDraft)}>
        <div class="fields admin-mint">
          <Field label="Account">
            <input
              name="account"
              required
              pattern=".*\S.*"
              defaultValue={useParameter('account')}
              autocomplete="off"
              autocapitalize="none"
            />
          </Field>
          <Field label="Coins">
            <input name="amount" required inputMode="numeric" autocomplete="off" />
          </Field>
          <Field label="Bank reference" hint="Each reference mints once.">
            <input
              name="reference"
              required
              pattern=".*\S.*"
              maxLength={LIMITS.referenceLength}
              autocomplete="off"
            />
          </Field>
        </div>
      </Form>
      {draft && (
        <Dialog title={`Mint ${priced(draft.order.amount, draft.wallet.coin)}?`} onClose={close}>
          <Form submit="Mint" onSubmit={() => mint(draft)} onCancel={close}>
            <Summary {...draft} />
          </Form>
        </Dialog>
      )}
    </Card>
  );
}

function Summary({ order, account, wallet }: Draft): VNode {
  return (
    <>
      <dl class="facts">
        <Fact label="For">
          <strong>{account.name}</strong>
        </Fact>
        <Fact label="Calls itself">{account.profile?.displayName}</Fact>
        <Fact label="Contact">{account.profile?.contact}</Fact>
        <Fact label="Role">{`${capitalised(account.role)} since ${day(account.createdAt)}`}</Fact>
        <Fact label="Balance now">{coins(wallet.balance)}</Fact>
        <Fact label="Reference">{order.reference}</Fact>
      </dl>
      {account.status === 'suspended' && <p class="notice warn">This account is suspended.</p>}
      <p class="muted">A mint can be reversed only while the account still holds its coins.</p>
    </>
  );
}
