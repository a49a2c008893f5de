import type { VNode } from 'preact';
import type { Key } from '../../protocol/account';
import { useLoad } from '../api/cache';
import { getAll } from '../api/read';
import { myAccount } from '../api/session';
import { day, time } from '../ui/format';
import { View } from '../ui/view';
import { PasswordCard } from './password-card';
import { ProfileCard } from './profile-card';
import { SpendingCard } from './spending-card';
import { TokensCard } from './tokens-card';

/** The API lists them by id, which is no order to a person. */
async function newestFirst(): Promise<Key[]> {
  return (await getAll<Key>('/v1/keys')).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export function OwnAccountView(): VNode {
  const { name, role, createdAt, resetAt } = myAccount();
  const keys = useLoad('/v1/keys', newestFirst);
  const lead = (
    <>
      <bdi>{name}</bdi>, {role} since {day(createdAt)}.
      {resetAt && ` An admin reset this account on ${time(resetAt)}.`}
    </>
  );
  return (
    <View title="Your account" lead={lead}>
      <div class="columns account-level">
        <ProfileCard />
        <PasswordCard />
      </div>
      <TokensCard keys={keys} />
      <SpendingCard />
    </View>
  );
}
