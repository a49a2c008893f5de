import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import type { Receipt } from '../../protocol/trade';
import { originalUrl } from '../api/read';
import { refreshWallet, wallet } from '../api/session';
import { write } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Download } from '../ui/download';
import { Field, Form, type Values } from '../ui/form';
import { coins, counted, nameOf } from '../ui/format';
import { Fact } from '../ui/view';
import { TermsFacts } from './terms';

export interface Choice {
  asset: Asset;
  offer: Offers['offers'][number];
  earlierLicences: number;
}

export function BuyDialog({ choice, onClose }: { choice: Choice; onClose: () => void }): VNode {
  const { asset, offer, earlierLicences } = choice;
  const { licence, price, terms, termsHash } = offer;
  const isExclusive = licence === 'exclusive';
  const [receipt, setReceipt] = useState<Receipt>();
  useEffect(() => void refreshWallet(), []);

  // Everything that was shown is a condition of the order, so nothing else can be charged.
  const buy = async (form: Values): Promise<void> => {
    const order = {
      asset: asset.id,
      licence,
      price,
      version: asset.version,
      termsHash,
      earlierLicences: isExclusive ? earlierLicences : undefined,
      reference: form.text('reference'),
    };
    setReceipt(
      await write<Receipt>('POST', '/v1/orders', order).finally(() => void refreshWallet()),
    );
  };

  if (receipt) return <Bought receipt={receipt} onClose={onClose} />;
  return (
    <Dialog title={`Buy the ${licence} licence?`} onClose={onClose}>
      <Form submit={`Buy for ${coins(price)}`} onSubmit={buy} onCancel={onClose}>
        <dl class="facts">
          <Fact label="Picture">{nameOf(asset)}</Fact>
          <TermsFacts terms={terms} />
          <Fact label="Your balance">{wallet.value && coins(wallet.value.balance)}</Fact>
        </dl>
        {isExclusive && earlierLicences > 0 && (
          <p class="notice warn">
            {counted(earlierLicences, 'earlier licence')} will stay valid beside yours.
          </p>
        )}
        <Field
          label="Your reference (optional)"
          hint="It shows on your statement, and stays on the ledger."
        >
          <input name="reference" maxLength={LIMITS.referenceLength} autocomplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}

function Bought({ receipt, onClose }: { receipt: Receipt; onClose: () => void }): VNode {
  return (
    <Dialog title="The licence is yours" onClose={onClose}>
      <dl class="facts">
        <Fact label="Paid">{coins(receipt.price)}</Fact>
        <Fact label="Credit line">{receipt.terms.creditLine}</Fact>
        <Fact label="Receipt">
          <code>{receipt.id}</code>
        </Fact>
      </dl>
      <div class="row form-buttons">
        <button type="button" onClick={onClose}>
          Close
        </button>
        <Download href={originalUrl(receipt.asset)} isPrimary autofocus>
          Download original
        </Download>
      </div>
    </Dialog>
  );
}
