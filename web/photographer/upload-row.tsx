import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { AssetText } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { TEXT_LABELS } from '../../protocol/text-labels';
import { hasPreview, previewUrl } from '../api/read';
import { DialogButton } from '../ui/dialog';
import { fileSize, shownSourceType, shownTakenAt } from '../ui/format';
import { Badge, Fact, type Tone } from '../ui/view';
import { sidecarsOf } from './sidecars';
import { textChangesIn, TextFields } from './text-fields';
import {
  isAt,
  isFinished,
  type Item,
  remove,
  send,
  sendWithGps,
  sidecars,
  type Stage,
  textOf,
} from './upload-queue';

const BADGES: Record<Stage['is'], [Tone, string]> = {
  waiting: ['plain', 'Waiting'],
  sending: ['plain', 'Uploading'],
  refused: ['bad', 'Failed'],
  ready: ['plain', 'Ready'],
  publishing: ['plain', 'Publishing'],
  published: ['good', 'Published'],
  held: ['warn', 'Held for an admin'],
  known: ['warn', 'Already published'],
  duplicate: ['warn', 'Duplicate'],
};

/** For a sidecar that came too late, or with a copy. */
const REMEDIES: Partial<Record<Stage['is'], string>> = {
  ready: 'Add it again.',
  duplicate: 'To publish with it, remove the other copy.',
};

export function UploadRow({ item }: { item: Item }): VNode {
  const { name, size } = item.file;
  const stage = item.stage.value;
  const error = 'error' in stage ? stage.error : undefined;
  const upload = 'upload' in stage ? stage.upload : undefined;
  const [tone, status] = BADGES[error ? 'refused' : stage.is];
  const warnings = [
    upload?.warnings ?? [],
    ('asset' in stage && stage.asset.warnings) || [],
  ].flat();
  const pixels = upload?.file.width && `${upload.file.width} × ${upload.file.height}`;
  const facts = [
    fileSize(size),
    pixels,
    ...item.usedSidecars.map(({ file }) => `with ${file.name}`),
  ];
  const unused = isAt(item, 'waiting', 'sending', 'refused')
    ? []
    : sidecarsOf(item, sidecars.value).filter((one) => !item.usedSidecars.includes(one));
  return (
    <li class="upload-row" aria-label={name}>
      <Picture item={item} />
      <div class="upload-head">
        <div>
          <strong>
            <bdi>
              {'asset' in stage ? (
                <Link href={stage.is === 'held' ? '/reviews' : `/assets/${stage.asset.id}`}>
                  {name}
                </Link>
              ) : (
                name
              )}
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
        {upload && !isFinished(item) && (
          <Text item={item} text={textOf(item, upload)} isFixed={stage.is !== 'ready'} />
        )}
        {stage.is === 'published' && <p dir="auto">{stage.asset.caption}</p>}
        {stage.is === 'known' && !stage.asset.corrected && (
          <p class="muted">
            This file was published before
            {stage.asset.status !== 'available' && `, and is ${stage.asset.status}`}. It keeps the
            text and prices that it had.
          </p>
        )}
        {stage.is === 'duplicate' && (
          <p class="muted">
            The same file as <bdi>{stage.of.file.name}</bdi>, so it is left out.
          </p>
        )}
        {unused.map(({ file }) => (
          <p key={file.name} class="notice warn">
            <bdi>{file.name}</bdi> is not used, and may restrict use.{' '}
            {REMEDIES[stage.is] ?? 'Use Correct to add its text.'}
          </p>
        ))}
        {warnings.map((warning) => (
          <p key={warning} class="notice warn">
            {warning}
          </p>
        ))}
        {error && <p class="notice bad">{error}</p>}
        {stage.is === 'refused' && stage.needsGpsChoice && (
          <div class="row">
            <button type="button" onClick={() => sendWithGps(item, 'keep')}>
              Keep the position
            </button>
            {stage.isSigned && (
              <button type="button" onClick={() => sendWithGps(item, 'remove-signed')}>
                Remove both
              </button>
            )}
          </div>
        )}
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

/** Everything that publishing makes permanent is on show, and can be changed first. */
function Text({ item, text, isFixed }: { item: Item; text: AssetText; isFixed: boolean }): VNode {
  const { name } = item.file;
  const change = (changes: Partial<AssetText>): void => {
    item.typed.value = { ...item.typed.value, ...changes };
  };
  const { takenAt, digitalSourceType: source } = text;
  const { caption, ...rest } = {
    ...text,
    takenAt: takenAt && shownTakenAt(takenAt),
    digitalSourceType: source && shownSourceType(source),
  };
  return (
    <>
      <textarea
        aria-label={`Caption of ${name}`}
        placeholder="No caption. Write one, so that buyers can find it."
        dir="auto"
        rows={2}
        maxLength={LIMITS.captionLength}
        readOnly={isFixed}
        value={caption ?? ''}
        onInput={(event) => change({ caption: event.currentTarget.value })}
      />
      <dl class="facts upload-text">
        {(Object.keys(rest) as (keyof typeof rest)[]).map((field) => (
          <Fact key={field} label={TEXT_LABELS[field]}>
            {[rest[field]].flat().join(', ')}
          </Fact>
        ))}
      </dl>
      {!isFixed && (
        <DialogButton
          class="link"
          label={
            <>
              Edit all text<span class="unseen"> of {name}</span>
            </>
          }
          title={name}
          submit="Keep"
          onSubmit={(values) => Promise.resolve(textChangesIn(values, text)).then(change)}
        >
          <TextFields text={text} isUnfolded />
        </DialogButton>
      )}
    </>
  );
}
