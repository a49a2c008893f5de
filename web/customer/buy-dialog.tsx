import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Licence } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { credentialsText, frameSales } from '../../protocol/review-wording';
import { generatedLabel } from '../../protocol/source-type';
import type { Receipt } from '../../protocol/trade';
import { useWallet } from '../api/cache';
import { type Answer, downloadUrl } from '../api/read';
import { create } from '../api/write';
import { AssetLink } from '../ui/asset-link';
import { Dialog } from '../ui/dialog';
import { Download } from '../ui/download';
import { Field, Form, type Values } from '../ui/form';
import { coins, counted, nameOf, number, time, priced } from '../ui/format';
import { Fact } from '../ui/view';
import { TermsFacts } from './terms';

const NOT_FOR_SALE = {
  available: 'Not offered',
  sold: 'Sold exclusively',
  withdrawn: 'No longer for sale',
  killed: 'No longer for sale',
  held: 'Not on sale for now',
};

export function whyNotForSale({ paused, asset }: Offers): string {
  return paused ? 'Not on sale for now' : NOT_FOR_SALE[asset.status];
}

/** All that an order for a licence is conditional on, if that is on offer. */
function conditionsOf(
  { asset, offers, earlierLicences }: Offers,
  licence: Licence,
): object | undefined {
  const offer = offers.find((one) => one.licence === licence);
  return (
    offer && {
      asset: asset.id,
      licence,
      price: offer.price,
      version: asset.version,
      termsHash: offer.termsHash,
      earlierLicences: licence === 'exclusive' ? earlierLicences : undefined,
    }
  );
}

interface BuyProps {
  licence: Licence;
  /** As they are now. */
  offers: Offers;
  onClose: () => void;
}

export function BuyDialog({ licence, offers: present, onClose }: BuyProps): VNode {
  // Nothing changes under an open confirmation until she asks to see it.
  const [shown, setShown] = useState(present);
  const [isBuying, setBuying] = useState(false);
  const [answer, setAnswer] = useState<Answer<Receipt>>();
  const { data: wallet } = useWallet();
  const offerIn = ({ offers }: Offers): Offers['offers'][number] | undefined =>
    offers.find((one) => one.licence === licence);
  const offer = offerIn(shown);

  // Everything that was shown is a condition of the order, so nothing else can be charged.
  const buy = async (form: Values): Promise<void> => {
    const order = { ...conditionsOf(shown, licence), reference: form.text('reference') };
    setBuying(true);
    setAnswer(await create<Receipt>('/v1/orders', order).finally(() => setBuying(false)));
  };

  if (answer) return <Bought {...answer} onClose={onClose} />;
  const isHeld = present.held.includes(licence);
  const hasChanged =
    JSON.stringify(conditionsOf(present, licence)) !== JSON.stringify(conditionsOf(shown, licence));
  if (!offer || (!isBuying && (isHeld || hasChanged))) {
    const now = isHeld ? undefined : offerIn(present);
    return (
      <Dialog
        key="changed"
        title={isHeld ? 'Your account holds this licence' : 'The offer has changed'}
        onClose={onClose}
      >
        <p class="notice warn" role="alert">
          {isHeld
            ? 'It has just been bought, and is listed under Licences.'
            : `${whatChanged(offer?.price, now?.price) ?? whyNotForSale(present)}. Nothing was charged.`}
        </p>
        <div class="row form-buttons">
          <button type="button" onClick={onClose}>
            Close
          </button>
          {now && (
            <button type="button" class="primary" onClick={() => setShown(present)}>
              See the new offer
            </button>
          )}
        </div>
      </Dialog>
    );
  }

  const { asset, earlierLicences, similar } = shown;
  return (
    <Dialog title={`Buy the ${licence} licence?`} onClose={onClose}>
      <Form submit={`Buy for ${priced(offer.price, shown.coin)}`} onSubmit={buy} onCancel={onClose}>
        <dl class="facts">
          <Fact label="Picture">{nameOf(asset)}</Fact>
          <Fact label="Marked as">{generatedLabel(asset)}</Fact>
          <Fact label="Content Credentials">{credentialsText(asset.credentials)}</Fact>
          <TermsFacts terms={offer.terms} />
          <Fact label="Your balance">{wallet && coins(wallet.balance)}</Fact>
        </dl>
        {licence === 'exclusive' && earlierLicences > 0 && (
          <p class="notice warn">
            {counted(earlierLicences, 'earlier licence')} will stay valid beside yours.
          </p>
        )}
        {licence === 'exclusive' && similar.length > 0 && (
          <div class="notice warn">
            The exclusive does not cover {counted(similar.length, 'similar frame')}:
            {similar.map((frame) => (
              <p key={frame.asset} class="row spread">
                <AssetLink id={frame.asset} /> {frameSales(frame)}
              </p>
            ))}
          </div>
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

function whatChanged(before: number | undefined, price: number | undefined): string | undefined {
  if (price === undefined) return undefined;
  return price === before || before === undefined
    ? 'The picture or its terms are no longer as you read them'
    : `It now costs ${coins(price)}, not ${number(before)}`;
}

function Bought({
  body: receipt,
  isNew,
  onClose,
}: Answer<Receipt> & { onClose: () => void }): VNode {
  return (
    <Dialog
      title={isNew ? 'The licence is yours' : 'Your account holds this licence'}
      onClose={onClose}
    >
      <dl class="facts">
        <Fact label="Paid">
          {isNew
            ? coins(receipt.price)
            : `Nothing now. It was bought on ${time(receipt.issuedAt)}.`}
        </Fact>
        <Fact label="Credit line">{receipt.terms.creditLine}</Fact>
        <Fact label="Receipt">
          <code>{receipt.id}</code>
        </Fact>
      </dl>
      <div class="row form-buttons">
        <button type="button" onClick={onClose}>
          Close
        </button>
        <Download href={downloadUrl(receipt.asset)} isPrimary autofocus>
          Download
        </Download>
      </div>
    </Dialog>
  );
}
