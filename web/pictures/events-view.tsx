import type { VNode } from 'preact';
import { Link, useSearchParams } from 'wouter-preact';
import type { EventGroup } from '../../protocol/http/replies';
import { useParts } from '../api/cache';
import { get, withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { counted, day } from '../ui/format';
import { Empty, Loaded } from '../ui/states';
import { View } from '../ui/view';
import { Picture } from './picture';
import { Sidebar } from './sidebar';

const EVENTS_AT_ONCE = 24;

export function EventsView(): VNode {
  const photographer = useSearchParams()[0].get('photographer');
  const { name, role } = myAccount();
  const events = useParts<EventGroup>(withQuery('/v1/events', { photographer }), (after) =>
    get('/v1/events', { photographer, after, limit: EVENTS_AT_ONCE }),
  );
  const other = photographer ? (
    <Link href="/events">Everybody’s events</Link>
  ) : (
    role === 'photographer' && (
      <Link href={withQuery('/events', { photographer: name })}>Only mine</Link>
    )
  );
  return (
    <div class="browse">
      <Sidebar />
      <View title={photographer ? `Events by ${photographer}` : 'Events'} actions={other}>
        <Loaded of={events}>
          {(all) =>
            all.length === 0 ? (
              <Empty title="No picture on sale names an event yet." />
            ) : (
              <ul class="events" aria-label="Events">
                {all.map((group) => (
                  <Group key={group.name} group={group} photographer={photographer} />
                ))}
              </ul>
            )
          }
        </Loaded>
        {events.more && (
          <button
            type="button"
            class="more"
            aria-busy={events.more.isBusy}
            onClick={events.more.run}
          >
            Show more
          </button>
        )}
      </View>
    </div>
  );
}

function Group({ group, photographer }: { group: EventGroup; photographer: string | null }): VNode {
  const { name, pictures, latest } = group;
  return (
    <li>
      <Link class="tile" href={withQuery('/', { event: name, photographer })}>
        <span class="frame">
          {latest.map((asset) => (
            <Picture key={asset.id} asset={asset} size="thumbnail" alt="" />
          ))}
        </span>
        <bdi class="name">{name}</bdi>
        <small>
          {counted(pictures, 'picture')}
          {latest[0] && ` · ${day(latest[0].publishedAt)}`}
        </small>
      </Link>
    </li>
  );
}
