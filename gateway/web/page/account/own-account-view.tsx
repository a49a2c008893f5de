import type { VNode } from 'preact';
import { myAccount } from '../api/session';
import { day, time } from '../ui/format';
import { View } from '../ui/view';
import { PasswordCard } from './password-card';
import { ProfileCard } from './profile-card';
import { TokensCard } from './tokens-card';

export function OwnAccountView(): VNode {
  const { name, role, createdAt, resetAt } = myAccount();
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
      <TokensCard />
    </View>
  );
}
