import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useLocation, useParams } from 'wouter-preact';
import type { Subscription } from '../../protocol/subscription';
import { basedWrite } from '../api/based-write';
import { useGet } from '../api/cache';
import { get } from '../api/read';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { ActionButton } from '../ui/form';
import { capitalised, number } from '../ui/format';
import { Empty, Loaded, toast } from '../ui/states';
import { View } from '../ui/view';
import { Grid } from './grid';
import { openListing } from './listing';
import { LiveState } from './live-state';
import { Sidebar } from './sidebar';
import { CriteriaFields, criteriaIn } from './subscription-fields';
import { describeCriteria, subscriptionPath } from './subscriptions';
import { UnreadListing } from './unread-listing';

export function SubscriptionView(): VNode {
  const { name = '' } = useParams();
  const load = useGet<Subscription>(subscriptionPath(name));
  return (
    <div class="browse">
      <Sidebar />
      {load.data ? (
        <Unread saved={load.data} />
      ) : (
        <View title={capitalised(name)}>
          <Loaded of={load}>{() => null}</Loaded>
        </View>
      )}
    </div>
  );
}

function Unread({ saved }: { saved: Subscription }): VNode {
  const [, navigate] = useLocation();
  const path = subscriptionPath(saved.name);
  const listing = useMemo(
    () => openListing(new UnreadListing(saved)),
    [saved.cursor, saved.updatedAt],
  );
  const items = listing.items.value;
  const based = basedWrite(saved.updatedAt, async () => {
    const now = await get<Subscription>(path);
    return { basedOn: now.updatedAt, changes: [`It is now: ${describeCriteria(now)}.`] };
  });

  async function markAsRead(): Promise<void> {
    await write('POST', `${path}/ack`, { cursor: listing.cursor });
    // The button that has the focus is about to go.
    document.querySelector('main')?.focus({ preventScroll: true });
  }

  return (
    <View
      title={capitalised(saved.name)}
      lead={`${describeCriteria(saved)}. Unread, oldest first.`}
      actions={
        <>
          <LiveState listing={listing} />
          <DialogButton
            label="Change"
            title="Change the subscription"
            submit="Save"
            onSubmit={(form) =>
              based((basedOn) => write('PATCH', path, { ...criteriaIn(form), basedOn }))
            }
          >
            <CriteriaFields {...saved} />
          </DialogButton>
          <DialogButton
            label="Delete"
            title="Delete the subscription?"
            submit="Delete"
            isDangerous
            onSubmit={async () => {
              await write('DELETE', path);
              toast('The subscription is deleted.');
              navigate('/');
            }}
          >
            <p>
              It is deleted for every device, with your place in it. The pictures stay in the
              market.
            </p>
          </DialogButton>
          {items.length > 0 && (
            <ActionButton class="primary" onClick={markAsRead}>
              Mark {number(items.length)} as read
            </ActionButton>
          )}
        </>
      }
    >
      <Grid
        key={listing.name}
        listing={listing}
        empty={
          <Empty title="Nothing new.">Matching pictures appear here as they are published.</Empty>
        }
      />
    </View>
  );
}
