import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { useLocation, useParams } from 'wouter-preact';
import type { Subscription } from '../../protocol/subscription';
import { useGet } from '../api/hooks';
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
import { describeCriteria, refreshSubscriptions, subscriptionPath } from './subscriptions';
import { UnreadListing } from './unread-listing';

const RECOUNT_MS = 1000;

export function SubscriptionView(): VNode {
  const { name = '' } = useParams();
  const load = useGet<Subscription>(subscriptionPath(name));
  return (
    <div class="browse">
      <Sidebar />
      {load.data ? (
        <Unread saved={load.data} onChange={load.reload} />
      ) : (
        <View title={capitalised(name)}>
          <Loaded of={load}>{() => null}</Loaded>
        </View>
      )}
    </div>
  );
}

function Unread({ saved, onChange }: { saved: Subscription; onChange: () => void }): VNode {
  const [, navigate] = useLocation();
  const path = subscriptionPath(saved.name);
  const listing = useMemo(
    () => openListing(new UnreadListing(saved)),
    [saved.cursor, saved.updatedAt],
  );
  const items = listing.items.value;
  useEffect(() => {
    const timer = setTimeout(() => void refreshSubscriptions(), RECOUNT_MS);
    return () => clearTimeout(timer);
  }, [items]);

  const change = async (method: 'POST' | 'PATCH', to: string, body: object): Promise<void> => {
    await write(method, to, body);
    onChange();
    await refreshSubscriptions();
  };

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
            onSubmit={(form) => change('PATCH', path, criteriaIn(form))}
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
            <ActionButton
              class="primary"
              onClick={() => change('POST', `${path}/ack`, { cursor: listing.cursor })}
            >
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
