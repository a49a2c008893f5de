import { Download } from '../ui/download';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Link, useParams, useSearchParams } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { useGet, useLoad } from '../api/hooks';
import { getAll, originalUrl } from '../api/read';
import { myAccount } from '../api/session';
import { Licences } from '../customer/offers';
import { openNotices } from '../customer/notices';
import { AssetTools } from '../photographer/asset-tools';
import { isEmbargoed, nameOf, zonedTime } from '../ui/format';
import { useRefresh } from '../ui/refresh';
import { Loaded, Problem } from '../ui/states';
import { View } from '../ui/view';
import { AssetFacts } from './asset-facts';
import { listingOf } from './listing';
import { Picture } from './picture';
import { Versions } from './versions';

export function AssetView(): VNode {
  const { id = '' } = useParams();
  const load = useGet<Offers>(`/v1/assets/${encodeURIComponent(id)}/offers`);
  useRefresh(load.reload);
  const noticed = openNotices.value.findLast(({ asset }) => asset.id === id)?.asset.version ?? 0;
  const latest = load.data?.asset;
  useEffect(() => {
    if (!latest) return;
    listingOf(id)?.update(latest);
    if (noticed > latest.version) load.reload();
  }, [latest, noticed]);

  return (
    <>
      <Stepper id={id} />
      {load.data ? (
        <Details offers={load.data} error={load.error} onChange={load.reload} />
      ) : (
        <View title="Picture" class="asset">
          <Loaded of={load}>{() => null}</Loaded>
        </View>
      )}
    </>
  );
}

/** Back to the grid, and on through it. Stepping leaves no trail, so Back is always one step. */
function Stepper({ id }: { id: string }): VNode {
  const listing = listingOf(id);
  if (listing?.left) listing.left.id = id;
  const ids = listing?.items.value.map(({ asset }) => asset.id) ?? [];
  const step = (by: number, label: string): VNode | undefined => {
    const to = ids[ids.indexOf(id) + by];
    return to === undefined ? undefined : (
      <Link class="button quiet" href={`/assets/${to}`} replace>
        {label}
      </Link>
    );
  };
  return (
    <nav class="stepper row spread" aria-label="Pictures">
      {listing ? (
        <button type="button" class="quiet" onClick={() => history.back()}>
          ← Back
        </button>
      ) : (
        <Link class="button quiet" href="/">
          ← All pictures
        </Link>
      )}
      <span>
        {step(-1, 'Previous')}
        {step(1, 'Next')}
      </span>
    </nav>
  );
}

interface DetailsProps {
  offers: Offers;
  error: string | undefined;
  onChange: () => void;
}

function Details({ offers, error, onChange }: DetailsProps): VNode {
  const { asset: latest, held } = offers;
  const [parameters] = useSearchParams();
  const versions = useLoad(`${latest.id} ${latest.version}`, () =>
    getAll<Asset>(`/v1/assets/${latest.id}/versions`),
  );
  const wanted = Number(parameters.get('version'));
  const earlier = versions.data?.find(
    ({ version }) => version === wanted && version < latest.version,
  );
  // A kill or an embargo binds every version.
  const asset = earlier ? { ...earlier, status: latest.status, embargo: latest.embargo } : latest;
  const isKilled = latest.status === 'killed';
  const mayDownload = !isKilled && (held.length > 0 || latest.photographer === myAccount().name);

  return (
    <View
      title={asset.title ?? (asset.caption === null ? asset.fileName : nameOf(asset))}
      class="asset"
      actions={
        <>
          <AssetTools asset={latest} onChange={onChange} />
          {mayDownload && (
            <Download href={originalUrl(asset.id, earlier?.version)} isPrimary>
              Download original
            </Download>
          )}
        </>
      }
    >
      <Problem error={error} retry={onChange} />
      <Warnings latest={latest} earlier={earlier} />
      {offers.paused && <p class="notice warn">{offers.paused.detail}</p>}
      <div class="showcase">
        <figure class="stage">
          <Picture asset={asset} size="preview" alt={nameOf(asset)} />
        </figure>
        <AssetFacts asset={asset} />
      </div>
      {!isKilled && <Licences offers={offers} onChange={onChange} />}
      <Versions of={versions} shown={asset.version} />
    </View>
  );
}

function Warnings({ latest, earlier }: { latest: Asset; earlier: Asset | undefined }): VNode {
  const { id, status, reason, embargo, instructions, usageTerms } = latest;
  const warning = (tone: string, title: string, text: string | null): VNode | false =>
    text !== null && (
      <p class={`notice prose ${tone}`}>
        <strong>{title}</strong> <bdi>{text}</bdi>
      </p>
    );
  return (
    <>
      {earlier && (
        <p class="notice">
          This is version {earlier.version}, which has been replaced.{' '}
          <Link href={`/assets/${id}`} replace>
            See the latest
          </Link>
        </p>
      )}
      {status === 'killed' && warning('bad', 'Killed. Do not use this picture.', reason ?? '')}
      {status === 'withdrawn' && warning('', 'Withdrawn from sale. Licences stand.', reason ?? '')}
      {embargo &&
        isEmbargoed(latest) &&
        warning('warn', 'Embargo:', `not for use before ${zonedTime(embargo)}.`)}
      {warning('warn', 'Instructions:', instructions)}
      {warning('warn', 'Usage terms:', usageTerms)}
    </>
  );
}
