import type { ComponentChildren, VNode } from 'preact';
import { Link, useLocation, useSearchParams } from 'wouter-preact';
import type { CountedSubscription } from '../../protocol/subscription';
import { useAll, useTopics } from '../api/cache';
import { withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { capitalised } from '../ui/format';
import { Problem } from '../ui/states';
import { Count } from '../ui/view';
import { subscriptionAddress, unreadCount } from './subscriptions';

function Item(props: {
  href: string;
  isCurrent: boolean;
  depth?: number;
  children: ComponentChildren;
}): VNode {
  return (
    <Link
      href={props.href}
      aria-current={props.isCurrent ? 'page' : undefined}
      style={{ '--depth': props.depth }}
    >
      {props.children}
    </Link>
  );
}

export function Sidebar(): VNode {
  const { name, role } = myAccount();
  const [path] = useLocation();
  const [parameters] = useSearchParams();
  const [q, topic, photographer] = ['q', 'topic', 'photographer'].map((key) => parameters.get(key));
  const [credentials, event] = ['credentials', 'event'].map((key) => parameters.get(key));
  const topics = useTopics();
  const { data: list = [], error, reload } = useAll<CountedSubscription>('/v1/subscriptions');

  return (
    <nav class="sidebar" aria-label="Topics and subscriptions">
      <Item href="/" isCurrent={path === '/' && !topic && !photographer && !credentials && !event}>
        All pictures
      </Item>
      {role === 'photographer' && (
        <Item
          href={withQuery('/', { photographer: name })}
          isCurrent={path === '/' && photographer === name}
        >
          My pictures
        </Item>
      )}
      <Item href="/events" isCurrent={path === '/events'}>
        Events
      </Item>
      {list.length > 0 && <p>Subscriptions</p>}
      {list.map((saved) => (
        <Item
          key={saved.name}
          href={subscriptionAddress(saved.name)}
          isCurrent={path === `/subscriptions/${saved.name}`}
        >
          <bdi>{capitalised(saved.name)}</bdi>
          {(saved.unread > 0 || !saved.unreadIsExact) && (
            <Count of={unreadCount(saved)} what="new" />
          )}
        </Item>
      ))}
      <Problem error={error ?? topics.error} retry={error ? reload : topics.reload} />
      <p>Topics</p>
      {topics.data?.map((each) => (
        <Item
          key={each}
          href={withQuery('/', { topic: each, q, photographer, event, credentials })}
          isCurrent={each === topic}
          depth={each.split('/').length - 1}
        >
          <bdi>{capitalised(each.slice(each.lastIndexOf('/') + 1))}</bdi>
        </Item>
      ))}
      <p>Content Credentials</p>
      {['intact', 'trusted'].map((state) => (
        <Item
          key={state}
          href={withQuery('/', { topic, q, photographer, event, credentials: state })}
          isCurrent={state === credentials}
        >
          {capitalised(state)}
        </Item>
      ))}
    </nav>
  );
}
