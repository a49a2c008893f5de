import { diffArrays } from 'diff';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import { assetChanged, useLoad } from '../api/cache';
import { get } from '../api/read';
import { myAccount } from '../api/session';
import { write } from '../api/write';
import { AssetLink } from '../ui/asset-link';
import { ActionButton } from '../ui/form';
import { time } from '../ui/format';
import { Loaded, Problem, toast } from '../ui/states';
import { Badge, type Tone } from '../ui/view';
import { ProposeCaption } from './propose-caption';

const BADGES: Record<EditRight['status'], [Tone, string]> = {
  asked: ['warn', 'Asked'],
  granted: ['good', 'Granted'],
  declined: ['plain', 'Declined'],
  proposed: ['warn', 'Caption proposed'],
};

export function awaitsMyAnswer({ photographer, status }: EditRight): boolean {
  if (photographer !== myAccount().name) return status === 'granted';
  return status === 'asked' || status === 'proposed';
}

interface EditProps {
  edit: EditRight;
}

export function EditCard({ edit }: EditProps): VNode {
  const { status, proposal, note } = edit;
  const isGranted = status === 'granted' || status === 'proposed';
  const path = `/v1/assets/${edit.asset}`;
  const asset = useLoad(`${path} in full`, () => get<Asset>(path), { enabled: isGranted });
  const isMine = edit.photographer === myAccount().name;
  const [tone, label] = BADGES[status];
  const canPropose = !isMine && isGranted;
  return (
    <article class="card stack edit-card">
      <div class="edit-head">
        <AssetLink id={edit.asset} />
        <Badge tone={tone}>{label}</Badge>
      </div>
      <p class="muted">
        {isMine ? 'From ' : 'To '}
        <strong>
          <bdi>{isMine ? edit.customer : edit.photographer}</bdi>
        </strong>{' '}
        · {time(edit.updatedAt)}
        {proposal && proposal.status !== 'open' && ` · The last proposal was ${proposal.status}.`}
      </p>
      {note && (
        <blockquote class="prose" dir="auto">
          {note}
        </blockquote>
      )}
      {proposal?.status === 'open' && (
        <Loaded of={asset.error ? { ...asset, data: undefined } : asset}>
          {(present) => (
            <Proposal edit={edit} proposal={proposal} asset={present} isMine={isMine} />
          )}
        </Loaded>
      )}
      {isMine && <Answers edit={edit} />}
      {canPropose && status === 'granted' && <Problem error={asset.error} retry={asset.reload} />}
      {canPropose && asset.data && asset.data.status !== 'killed' && (
        <div class="row">
          <ProposeCaption edit={edit} caption={asset.data.caption} />
        </div>
      )}
    </article>
  );
}

interface ProposalProps extends EditProps {
  proposal: NonNullable<EditRight['proposal']>;
  asset: Asset;
  isMine: boolean;
}

/** Nothing can be approved but the two captions that are on show, and were when she began to read. */
function Proposal({
  edit,
  proposal,
  asset: { id, caption, version },
  isMine,
}: ProposalProps): VNode {
  const [read, setRead] = useState({ number: proposal.number, caption });
  const isReplaced = read.number !== proposal.number;
  const decide = async (approve: boolean): Promise<void> => {
    const body = { proposal: proposal.number, approve, basedOn: version };
    await write('POST', `/v1/edits/${edit.id}/decision`, body).finally(() => assetChanged(id));
    toast(approve ? 'The caption is published.' : 'The proposal is rejected.');
  };
  return (
    <>
      <dl class="caption-pair">
        <div>
          <dt>Present caption</dt>
          <dd dir="auto">
            {caption === null ? (
              <em>None</em>
            ) : (
              <MarkedWords text={caption} against={proposal.caption} />
            )}
          </dd>
        </div>
        <div>
          <dt>Proposed caption</dt>
          <dd dir="auto">
            <MarkedWords text={proposal.caption} against={caption ?? ''} />
          </dd>
        </div>
      </dl>
      {isMine &&
        (isReplaced || read.caption !== caption ? (
          <p class="notice warn row spread" role="alert">
            {isReplaced ? 'The proposal has been replaced.' : 'The present caption has changed.'}
            <button type="button" onClick={() => setRead({ number: proposal.number, caption })}>
              I have read it again
            </button>
          </p>
        ) : (
          <div class="row">
            <ActionButton class="primary" onClick={() => decide(true)}>
              Approve
            </ActionButton>
            <ActionButton onClick={() => decide(false)}>Reject</ActionButton>
          </div>
        ))}
    </>
  );
}

function Answers({ edit: { id, status } }: EditProps): VNode {
  const answer = (label: string, grant: boolean, done: string): VNode => (
    <ActionButton
      key={label}
      class={grant && status === 'asked' ? 'primary' : ''}
      onClick={() => write('POST', `/v1/edits/${id}/answer`, { grant }).then(() => toast(done))}
    >
      {label}
    </ActionButton>
  );
  return (
    <div class="row">
      {status === 'granted' || status === 'proposed'
        ? answer('Take back the right', false, 'Taken back.')
        : answer('Grant', true, 'Granted.')}
      {status === 'asked' && answer('Decline', false, 'Declined.')}
    </div>
  );
}

/** Texts that differ in more words than this are slow to compare, so every word is marked. */
const MOST_CHANGED_WORDS = 1000;

/** A text, with the words marked that another lacks. One changed letter is easily missed. */
function MarkedWords({ text, against }: { text: string; against: string }): VNode {
  const changes = diffArrays(text.split(/\s+/), against.split(/\s+/), {
    maxEditLength: MOST_CHANGED_WORDS,
  });
  const isMarked = changes?.flatMap(({ value, added, removed }) =>
    added ? [] : value.map(() => removed),
  );
  // Words are at the even places, and the space between them at the odd ones.
  return (
    <>
      {text
        .split(/(\s+)/)
        .map((part, n) =>
          n % 2 === 0 && (isMarked?.[n / 2] ?? true) ? <mark key={n}>{part}</mark> : part,
        )}
    </>
  );
}
