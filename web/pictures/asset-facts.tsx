import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import type { PublicAccount } from '../../protocol/http/replies';
import { credentialsText } from '../../protocol/review-wording';
import { withoutOperators } from '../../protocol/text';
import { placeOf } from '../../protocol/text-labels';
import { UNPOLLED, useGet } from '../api/cache';
import { accountPath, withQuery } from '../api/read';
import { fileSize, number, shownSourceType, shownTakenAt, time } from '../ui/format';
import { Badge, Fact } from '../ui/view';

export function AssetFacts({ asset }: { asset: Asset }): VNode {
  const { photographer, caption, keywords, topics, width, height, format, takenAt } = asset;
  const source = asset.digitalSourceType;
  // The account's name is enough if its profile cannot be had.
  const { profile, verified } =
    useGet<PublicAccount>(accountPath(photographer), {}, UNPOLLED).data ?? {};
  const file = [
    width && height && `${number(width)} × ${number(height)}`,
    format?.toUpperCase(),
    fileSize(asset.bytes),
  ];
  return (
    <div class="stack">
      <p class={caption === null ? 'muted' : 'caption prose'} dir="auto">
        {caption ?? 'No caption.'}
      </p>
      <dl class="facts">
        <Fact label="Photographer">
          <Link href={withQuery('/', { photographer })}>
            {profile?.displayName ? `${profile.displayName} (${photographer})` : photographer}
          </Link>
          {profile?.location && `, ${profile.location}`}{' '}
          {verified && <Badge tone="good">Verified</Badge>}
        </Fact>
        <Fact label={asset.status === 'killed' ? 'Killed by' : 'Caption by'}>{asset.editedBy}</Fact>
        <Fact label="Creator">{asset.creator}</Fact>
        <Fact label="Credit">{asset.credit}</Fact>
        <Fact label="Copyright">{asset.copyright}</Fact>
        <Fact label="Taken">{takenAt && shownTakenAt(takenAt)}</Fact>
        <Fact label="Event">
          {asset.event && <Link href={withQuery('/', { event: asset.event })}>{asset.event}</Link>}
        </Fact>
        <Fact label="Place">{placeOf(asset).join(', ')}</Fact>
        <Fact label="People">{asset.people.join(', ')}</Fact>
        <Fact label="Job id">{asset.jobId}</Fact>
        <Fact label="Source type">{source && shownSourceType(source)}</Fact>
        <Fact label="Content Credentials">{credentialsText(asset.credentials)}</Fact>
        <Fact label="Published">{time(asset.publishedAt)}</Fact>
        <Fact label="File">{`${asset.fileName}\n${file.filter(Boolean).join(' · ')}`}</Fact>
        <Fact label="Id">
          <code>{asset.id}</code>
        </Fact>
      </dl>
      <ul class="tags" aria-label="Topics and keywords">
        {topics.map((topic) => (
          <li key={`topic ${topic}`}>
            <Link class="badge good" href={withQuery('/', { topic })}>
              {topic}
            </Link>
          </li>
        ))}
        {[...new Set(keywords)].map((keyword) => (
          <li key={keyword}>
            <Link class="badge" href={withQuery('/', { q: withoutOperators(keyword) })}>
              {keyword}
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
