import type { VNode } from 'preact';
import type { Settings } from '../../protocol/trade';
import { useGet } from '../api/cache';
import { BankCard } from '../books/bank-card';
import { CoinCard } from '../books/coin-card';
import { LICENCES } from '../ui/format';
import { Loaded } from '../ui/states';
import { View } from '../ui/view';
import { FeeCard } from './fee-card';
import { TermsCard } from './terms-card';
import { TopicsCard } from './topics-card';

export function SettingsView(): VNode {
  const settings = useGet<Settings>('/v1/settings');
  return (
    <View title="Settings" lead="A change of the fee or the terms applies to later orders only.">
      <Loaded of={settings}>
        {({ feeBasisPoints, terms, termsVersion, coin }) => (
          <>
            <div class="columns admin-level">
              <TopicsCard />
              <FeeCard basisPoints={feeBasisPoints} />
            </div>
            <div class="columns admin-level">
              <CoinCard coin={coin} />
              <BankCard about="Every wallet shows these for buying coins, and payouts are paid from them." />
            </div>
            <p class="muted">Licence terms, version {termsVersion}</p>
            <div class="columns admin-level">
              {LICENCES.map((licence) => (
                <TermsCard
                  key={licence}
                  licence={licence}
                  grant={terms[licence]}
                  version={termsVersion}
                />
              ))}
            </div>
          </>
        )}
      </Loaded>
    </View>
  );
}
