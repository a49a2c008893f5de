import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Licence } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { worth } from '../../protocol/money';
import { myAccount } from '../api/session';
import { capitalised, coins, counted, LICENCES, money } from '../ui/format';
import { Badge } from '../ui/view';
import { BuyDialog, whyNotForSale } from './buy-dialog';
import { duration } from './terms';

/** The three licences, side by side. */
export function Licences({ offers: shown }: { offers: Offers }): VNode {
  const { asset, offers, held, earlierLicences, coin } = shown;
  const { name, role } = myAccount();
  const mayBuy = role !== 'admin' && name !== asset.photographer && !asset.orderKey;
  const [choice, setChoice] = useState<Licence>();
  // The button that had the focus is gone once its licence is held.
  const section = useRef<HTMLElement>(null);
  const hasChosen = useRef(false);
  hasChosen.current ||= choice !== undefined;
  useEffect(() => {
    if (document.activeElement === document.body && hasChosen.current) section.current?.focus();
  }, [held.length, choice]);

  return (
    <section ref={section} tabIndex={-1} class="offers" aria-label="Licences">
      {LICENCES.map((licence) => {
        const offer = offers.find((each) => each.licence === licence);
        const isHeld = held.includes(licence);
        return (
          <div key={licence} class={`card ${offer || isHeld ? '' : 'absent'}`}>
            <div class="row spread">
              <h2>{capitalised(licence)}</h2>
              {isHeld && <Badge tone="good">You hold this</Badge>}
            </div>
            {offer ? (
              <>
                <div class="row spread">
                  <p class="price">
                    {coins(offer.price)}
                    {coin && <small> {money(worth(offer.price, coin))}</small>}
                  </p>
                  {mayBuy && !isHeld && (
                    <button type="button" class="primary" onClick={() => setChoice(licence)}>
                      Buy {licence}
                    </button>
                  )}
                </div>
                <p class="prose" dir="auto">
                  {offer.terms.use}
                </p>
                <small>
                  <bdi>{offer.terms.territory}</bdi> · {duration(offer.terms)}
                  {licence === 'exclusive' &&
                    earlierLicences > 0 &&
                    ` · ${counted(earlierLicences, 'earlier licence')} would stand`}
                </small>
              </>
            ) : (
              !isHeld && <p class="muted">{whyNotForSale(shown)}</p>
            )}
          </div>
        );
      })}
      {choice && <BuyDialog licence={choice} offers={shown} onClose={() => setChoice(undefined)} />}
    </section>
  );
}
