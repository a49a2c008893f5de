import { generatedLabel } from '../../protocol/source-type';
import { type Load, UNPOLLED, useGet, useLoad } from '../api/cache';
import { useLiveAssets } from '../api/follow';
import { Download } from '../ui/download';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Link, useParams, useSearchParams } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { getAll, downloadUrl } from '../api/read';
import { myAccount } from '../api/session';
import { Licences } from '../customer/offers';
import { AssetTools } from '../photographer/asset-tools';
import { isEmbargoed, nameOf, zonedTime } from '../ui/format';
import { Loaded, Problem } from '../ui/states';
import { View } from '../ui/view';
import { AssetFacts } from './asset-facts';
import { listingOf } from './listing';
import { Picture } from './picture';
import { Versions } from './versions';

export function AssetView(): VNode {
  const { id = '' } = useParams();
  const load = useGet<Offers>(`/v1/assets/${encodeURIComponent(id)}/offers`);
  const latest = load.data?.asset;
  useLiveAssets(latest?.photographer);
  useEffect(() => latest && listingOf(id)?.update(latest), [latest]);

  return (
    <>
      <Stepper id={id} />
      {load.data ? (
        <Details {...load} offers={load.data} />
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

function Details({ offers, error, reload }: Load<Offers> & { offers: Offers }): VNode {
  const { asset: latest, held } = offers;
  const [parameters] = useSearchParams();
  const path = `/v1/assets/${latest.id}/versions`;
  const versions = useLoad(`${path} ${latest.version}`, () => getAll<Asset>(path), UNPOLLED);
  const wanted = Number(parameters.get('version'));
  const earlier = versions.data?.find(
    ({ version }) => version === wanted && version < latest.version,
  );
  // A kill or an embargo binds every version.
  const { status, embargo } = latest;
  const isKilled = status === 'killed';
  const { editedBy } = isKilled ? latest : (earlier ?? latest);
  const asset = earlier ? { ...earlier, status, embargo, editedBy } : latest;
  const mayDownload = !isKilled && (held.length > 0 || latest.photographer === myAccount().name);

  return (
    <View
      title={asset.title ?? (asset.caption === null ? asset.fileName : nameOf(asset))}
      class="asset"
      actions={
        <>
          <AssetTools asset={latest} />
          {mayDownload && (
            <Download href={downloadUrl(asset.id, earlier?.version)} isPrimary>
              Download
            </Download>
          )}
        </>
      }
    >
      <Problem error={error} retry={reload} />
      <Standing latest={latest} earlier={earlier} />
      <FileChanged {...offers} />
      {offers.paused && <p class="notice warn">{offers.paused.detail}</p>}
      <div class="showcase">
        <figure class="stage">
          <Picture asset={asset} size="preview" alt={nameOf(asset)} />
        </figure>
        <div class="stack about">
          <Restrictions {...latest} />
          <AssetFacts asset={asset} />
        </div>
        {!isKilled && !earlier && <Licences offers={offers} />}
      </div>
      <Versions of={versions} shown={asset.version} />
    </View>
  );
}

function Warning({
  tone,
  title,
  text,
}: {
  tone: string;
  title: string;
  text: string | null;
}): VNode | null {
  if (text === null) return null;
  return (
    <p class={`notice prose ${tone}`}>
      <strong>{title}</strong> <bdi>{text}</bdi>
    </p>
  );
}

function Standing({ latest, earlier }: { latest: Asset; earlier: Asset | undefined }): VNode {
  const { id, status, reason } = latest;
  return (
    <>
      {earlier && (
        <p class="notice">
          This is version {earlier.version}, which has been replaced. A licence is for the latest
          version{earlier.sha256 !== latest.sha256 && ', which has another file'}.{' '}
          <Link href={`/assets/${id}`} replace>
            See the latest
          </Link>
        </p>
      )}
      {status === 'killed' && (
        <Warning tone="bad" title="Killed. Do not use this picture." text={reason ?? ''} />
      )}
      {status === 'withdrawn' && (
        <Warning
          tone=""
          title={`Withdrawn from sale${latest.withdrawnBy ? ' by an admin' : ''}. Licences stand.`}
          text={reason ?? ''}
        />
      )}
    </>
  );
}

function FileChanged({ asset: { id, version }, bought }: Offers): VNode | null {
  if (!bought) return null;
  return (
    <p class={`notice ${bought.isSimilar ? 'warn' : 'bad'}`}>
      <strong>The file has changed since you bought it.</strong>{' '}
      {bought.isSimilar
        ? 'The new one looks similar, and Download gives that.'
        : 'The new one is something else, so Download gives what you bought.'}{' '}
      <Download href={downloadUrl(id, bought.isSimilar ? bought.version : version)}>
        {bought.isSimilar ? 'Get the one you bought' : 'Get the new one'}
      </Download>
    </p>
  );
}

/** They stand beside the picture, so that however long they are, the prices stay in sight. */
function Restrictions(asset: Asset): VNode {
  const { embargo, instructions, usageTerms } = asset;
  const until = embargo && isEmbargoed(asset) ? `not for use before ${zonedTime(embargo)}.` : null;
  return (
    <>
      <Warning tone="warn" title="Marked as:" text={generatedLabel(asset)} />
      <Warning tone="warn" title="Embargo:" text={until} />
      <Warning tone="warn" title="Instructions:" text={instructions} />
      <Warning tone="warn" title="Usage terms:" text={usageTerms} />
    </>
  );
}
