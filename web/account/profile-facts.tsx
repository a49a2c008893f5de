import type { VNode } from 'preact';
import type { Profile } from '../../protocol/account';
import { Fact } from '../ui/view';

/** Rows for a `dl` of class `facts`. The market takes only `http` and `https` for a website. */
export function ProfileFacts({ profile }: { profile: Profile | null }): VNode {
  const { displayName, location, contact, website, about } = profile ?? {};
  return (
    <>
      <Fact label="Display name">{displayName}</Fact>
      <Fact label="Location">{location}</Fact>
      <Fact label="Contact">{contact}</Fact>
      <Fact label="Website">
        {website && (
          <a href={website} target="_blank" rel="noopener noreferrer">
            {website}
          </a>
        )}
      </Fact>
      <Fact label="About">{about}</Fact>
    </>
  );
}
