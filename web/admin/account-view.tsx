import type { VNode } from 'preact';
import { Link, useParams } from 'wouter-preact';
import type { PublicAccount } from '../../protocol/http/replies';
import { ProfileFacts } from '../account/profile-facts';
import { useGet, useWallet } from '../api/cache';
import { accountPath, withQuery } from '../api/read';
import { BankCard } from '../books/bank-card';
import { capitalised, coins, time } from '../ui/format';
import { Loaded } from '../ui/states';
import { Card, Fact, Figure, View } from '../ui/view';
import { AccountAccess } from './account-access';
import { AccountStatus } from './account-link';

export function AccountView(): VNode {
  const { name } = useParams<{ name: string }>();
  const load = useGet<PublicAccount>(accountPath(name));
  const query = { account: load.data?.name };
  const actions = load.data && (
    <>
      <Link class="button" href={withQuery('/wallet', query)}>
        Statement
      </Link>
      {load.data.role !== 'admin' && (
        <Link class="button" href={withQuery('/admin/mints', query)}>
          Mint coins
        </Link>
      )}
    </>
  );
  return (
    <View
      title={load.data?.name ?? name}
      lead={<Link href="/admin/accounts">All accounts</Link>}
      actions={actions}
    >
      <Loaded of={load}>
        {(account) => (
          <>
            <WalletFigures account={account.name} />
            <div class="columns admin-level">
              <Card title="Profile">
                <dl class="facts">
                  <Fact label="Role">{capitalised(account.role)}</Fact>
                  <Fact label="Status">
                    <AccountStatus status={account.status} />
                  </Fact>
                  <Fact label="Verified">{account.verified && 'Yes'}</Fact>
                  <Fact label="Joined">{time(account.createdAt)}</Fact>
                  <Fact label="Last reset">{account.resetAt && time(account.resetAt)}</Fact>
                  <ProfileFacts profile={account.profile} />
                </dl>
              </Card>
              <AccountAccess account={account} />
            </div>
            <BankCard account={account.name} />
          </>
        )}
      </Loaded>
    </View>
  );
}

function WalletFigures({ account }: { account: string }): VNode {
  return (
    <Loaded of={useWallet(account)}>
      {({ balance, onHold, owes, owed }) => (
        <dl class="figures">
          <Figure label="Balance">{coins(balance)}</Figure>
          <Figure label="On hold">{coins(onHold)}</Figure>
          <Figure label="Owes in refunds">{coins(owes)}</Figure>
          <Figure label="Is owed in refunds">{coins(owed)}</Figure>
        </dl>
      )}
    </Loaded>
  );
}
