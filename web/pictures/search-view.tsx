import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Link, useLocation, useSearchParams } from 'wouter-preact';
import type { PublicAccount } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import type { Subscription } from '../../protocol/subscription';
import { ProfileFacts } from '../account/profile-facts';
import { UNPOLLED, useGet } from '../api/cache';
import { accountPath, hasPreview, previewUrl, withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { write } from '../api/write';
import { SelectionBar } from '../photographer/selection-bar';
import { DialogButton } from '../ui/dialog';
import { Field } from '../ui/form';
import { capitalised, counted } from '../ui/format';
import { Empty } from '../ui/states';
import { Badge, Fact, View } from '../ui/view';
import { Grid } from './grid';
import { openListing } from './listing';
import { LiveState } from './live-state';
import { filterOf, MOST_ARRIVALS, type Search, SearchListing } from './search-listing';
import { Sidebar } from './sidebar';
import { CriteriaFields, criteriaIn } from './subscription-fields';
import { subscriptionAddress } from './subscriptions';

export function SearchView(): VNode {
  const [parameters] = useSearchParams();
  const given = (name: string): string | undefined => parameters.get(name) || undefined;
  const photographer = given('photographer');
  const isOwn = photographer === myAccount().name;
  const killed = isOwn ? 'include' : undefined;
  const search = {
    q: given('q'),
    topic: given('topic'),
    photographer,
    event: given('event'),
    killed,
    credentials: given('credentials'),
  };
  const address = withQuery('/', search);
  const [round, setRound] = useState(0);
  const listing = useMemo(() => openListing(new SearchListing(search)), [address, round]);
  useLayoutEffect(() => {
    if (!listing.left) scrollTo(0, 0);
  }, [listing]);

  const arrived = listing.arrivals.value.length;
  const showArrivals = (): void => {
    if (arrived < MOST_ARRIVALS) listing.showArrivals();
    else setRound(round + 1);
    scrollTo(0, 0);
    document.querySelector('main')?.focus({ preventScroll: true });
  };

  return (
    <div class="browse">
      <Sidebar />
      <View
        title={titleOf(search)}
        actions={
          <>
            <LiveState listing={listing} />
            <SearchBox search={search} onSearch={() => setRound(round + 1)} />
            <Subscribe search={search} />
          </>
        }
      >
        {photographer && <Photographer name={photographer} />}
        {isOwn && <SelectionBar listing={listing} />}
        {search.event && !photographer && myAccount().role === 'photographer' && (
          <Link href={withQuery('/', { ...search, photographer: myAccount().name })}>
            Only mine
          </Link>
        )}
        <Arrivals listing={listing} onShow={showArrivals} />
        <Grid
          key={`${address} ${round}`}
          listing={listing}
          empty={<NoPictures search={search} />}
        />
      </View>
    </div>
  );
}

/** Whose pictures these are, if she has said. The pictures are shown whether or not this can be. */
function Photographer({ name }: { name: string }): VNode | null {
  const { profile = null, verified } =
    useGet<PublicAccount>(accountPath(name), {}, UNPOLLED).data ?? {};
  if (!profile && !verified) return null;
  return (
    <section class="card profile" tabIndex={0} aria-label={`About ${name}`}>
      <dl class="facts">
        <Fact label="Account">{verified && <Badge tone="good">Verified</Badge>}</Fact>
        <ProfileFacts profile={profile} />
      </dl>
    </section>
  );
}

function titleOf({ q, topic, photographer, event, credentials }: Search): string {
  const subject = [event, topic && capitalised(topic)].filter(Boolean).join(': ') || 'Pictures';
  if (!q && !topic && !photographer && !event && !credentials) return 'All pictures';
  return [
    subject,
    photographer && `by ${photographer}`,
    q && `with “${q}”`,
    credentials && `(${credentials} Content Credentials)`,
  ]
    .filter(Boolean)
    .join(' ');
}

function SearchBox({ search, onSearch }: { search: Search; onSearch: () => void }): VNode {
  const [, navigate] = useLocation();
  const [words, setWords] = useState(search.q ?? '');
  useEffect(() => setWords(search.q ?? ''), [search.q]);
  return (
    <form
      class="search"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        const q = words.trim();
        if (q === (search.q ?? '')) onSearch();
        else navigate(withQuery('/', { ...search, killed: undefined, q }));
      }}
    >
      <input
        type="search"
        name="q"
        aria-label="Search captions and keywords"
        placeholder="Search pictures"
        value={words}
        onInput={(event) => setWords(event.currentTarget.value)}
        maxLength={LIMITS.queryLength}
      />
      <button>Search</button>
    </form>
  );
}

function Subscribe({ search }: { search: Search }): VNode {
  const { q, topic, photographer, event } = search;
  const [, navigate] = useLocation();
  const suggested = [event, topic, photographer, q]
    .join(' ')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();
  return (
    <DialogButton
      label="Subscribe"
      class="primary"
      title="Save a subscription"
      submit="Save"
      onSubmit={async (form) => {
        const body = { name: form.raw('name'), ...criteriaIn(form) };
        const { name } = await write<Subscription>('POST', '/v1/subscriptions', body);
        navigate(subscriptionAddress(name));
      }}
    >
      <p class="muted">
        It collects what is published from now on, and keeps your place on any device.
      </p>
      <Field label="Name">
        <input
          name="name"
          required
          maxLength={LIMITS.nameLength}
          defaultValue={suggested.slice(0, LIMITS.nameLength)}
        />
      </Field>
      <CriteriaFields
        topics={topic ? [topic] : []}
        q={q ?? null}
        photographer={photographer ?? null}
        event={event ?? null}
        filter={filterOf(search) ?? null}
      />
    </DialogButton>
  );
}

/** It floats over the grid, and takes no room of its own. */
function Arrivals({ listing, onShow }: { listing: SearchListing; onShow: () => void }): VNode {
  const arrivals = listing.arrivals.value;
  const count = counted(arrivals.length, 'new picture');
  return (
    <div class="arrivals" role="status">
      {arrivals.length > 0 && (
        <button type="button" class="primary" onClick={onShow}>
          {arrivals
            .filter(hasPreview)
            .slice(0, 3)
            .map((asset) => (
              <img key={asset.id} src={previewUrl(asset, 'thumbnail')} alt="" />
            ))}
          Show {arrivals.length < MOST_ARRIVALS ? count : `over ${count}`}
        </button>
      )}
    </div>
  );
}

function NoPictures({ search }: { search: Search }): VNode {
  if (search.q) {
    return (
      <Empty title="No picture matches.">
        Only whole words match. OR widens a search. New matches appear here as they are published.
      </Empty>
    );
  }
  const { name, role } = myAccount();
  return (
    <Empty title="No pictures here yet.">
      They appear as they are published.{' '}
      {role === 'photographer' && (search.photographer ?? name) === name && (
        <Link href="/upload">Upload some</Link>
      )}
    </Empty>
  );
}
