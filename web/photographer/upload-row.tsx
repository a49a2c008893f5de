import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { LIMITS } from '../../protocol/limits';
import { hasPreview, previewUrl } from '../api/read';
import { fileSize } from '../ui/format';
import { Badge, type Tone } from '../ui/view';
import { type Item, isFinished, remove, send, type Stage } from './upload-queue';

const BADGES: Record<Stage['is'], [Tone, string]> = {
  waiting: ['plain', 'Waiting'],
  sending: ['plain', 'Uploading'],
  refused: ['bad', 'Failed'],
  ready: ['plain', 'Ready'],
  publishing: ['plain', 'Publishing'],
  published: ['good', 'Published'],
  known: ['warn', 'Already published'],
  duplicate: ['warn', 'Duplicate'],
};

export function UploadRow({ item }: { item: Item }): VNode {
  const { name, size } = item.file;
  const stage = item.stage.value;
  const error = 'error' in stage ? stage.error : undefined;
  const upload = 'upload' in stage ? stage.upload : undefined;
  const [tone, status] = BADGES[error ? 'refused' : stage.is];
  const pixels = upload?.file.width && `${upload.file.width} × ${upload.file.height}`;
  const facts = [fileSize(size), pixels, upload?.text.credit ?? upload?.text.creator];
  return (
    <li class="upload-row" aria-label={name}>
      <Picture item={item} />
      <div class="upload-head">
        <div>
          <strong>
            <bdi>
              {'asset' in stage ? <Link href={`/assets/${stage.asset.id}`}>{name}</Link> : name}
            </bdi>
          </strong>{' '}
          <Badge tone={tone}>{status}</Badge>
          <small>{facts.filter(Boolean).join(' · ')}</small>
        </div>
        <button
          type="button"
          class="quiet"
          aria-label={`Remove ${name} from the list`}
          disabled={stage.is === 'publishing'}
          // The next row moves under the pointer, and a double click must not remove that too.
          onClick={({ detail }) => detail < 2 && remove([item])}
        >
          ×
        </button>
      </div>
      <div class="upload-body">
        {stage.is === 'sending' && <Progress item={item} />}
        {upload && !isFinished(item) && <Caption item={item} isFixed={stage.is !== 'ready'} />}
        {stage.is === 'published' && <p dir="auto">{stage.asset.caption}</p>}
        {stage.is === 'known' && (
          <p class="muted">
            This file was published before
            {stage.asset.status !== 'available' && `, and is ${stage.asset.status}`}. It keeps the
            text and prices that it had.
          </p>
        )}
        {stage.is === 'duplicate' && (
          <p class="muted">
            The same file as <bdi>{stage.of}</bdi>, so it is left out.
          </p>
        )}
        {upload?.warnings.map((warning) => (
          <p key={warning} class="notice warn">
            {warning}
          </p>
        ))}
        {error && <p class="notice bad">{error}</p>}
        {stage.is === 'refused' && stage.canBeFile && item.kind === 'photo' && (
          <button type="button" onClick={() => send(item, 'file')}>
            Upload as a plain file
          </button>
        )}
      </div>
    </li>
  );
}

/** What the browser cannot decode has the gateway's thumbnail once it is published. */
function Picture({ item: { file, stage, thumbnailUrl } }: { item: Item }): VNode {
  const asset = 'asset' in stage.value ? stage.value.asset : undefined;
  const url = thumbnailUrl.value ?? (asset && hasPreview(asset) && previewUrl(asset, 'thumbnail'));
  return (
    <div class="upload-picture" aria-hidden="true">
      {url ? <img src={url} alt="" /> : /\.(\w{1,5})$/.exec(file.name)?.[1]}
    </div>
  );
}

function Progress({ item }: { item: Item }): VNode {
  const fraction = item.sentFraction.value;
  return (
    <>
      <progress aria-label={`Upload of ${item.file.name}`} value={fraction} />
      <small>{fraction < 1 ? `${Math.floor(fraction * 100)}%` : 'Reading the file…'}</small>
    </>
  );
}

function Caption({ item, isFixed }: { item: Item; isFixed: boolean }): VNode {
  return (
    <textarea
      aria-label={`Caption of ${item.file.name}`}
      placeholder="No caption. Write one, so that buyers can find it."
      dir="auto"
      rows={2}
      maxLength={LIMITS.captionLength}
      readOnly={isFixed}
      value={item.caption.value}
      onInput={(event) => (item.caption.value = event.currentTarget.value)}
    />
  );
}
