import { diffArrays } from 'diff';
import type { VNode } from 'preact';
import type { Asset } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import { useAction, useLoad } from '../api/hooks';
import { get } from '../api/read';
import { myAccount } from '../api/session';
import { write } from '../api/write';
import { AssetLink } from '../ui/asset-link';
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
  onChange: () => void;
}

export function EditCard({ edit, onChange }: EditProps): VNode {
  const { status, proposal, note } = edit;
  const path = `/v1/assets/${edit.asset}`;
  const asset = useLoad(`${path} ${edit.updatedAt}`, () => get<Asset>(path));
  const isMine = edit.photographer === myAccount().name;
  const [tone, label] = BADGES[status];
  const canPropose = !isMine && (status === 'granted' || status === 'proposed');
  return (
    <article class="card stack edit-card">
      <div class="edit-head">
        <AssetLink key={proposal?.status} id={edit.asset} />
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
        <Loaded of={asset}>
          {({ caption }) => (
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
          )}
        </Loaded>
      )}
      {isMine && <Answers edit={edit} onChange={onChange} />}
      {canPropose && status === 'granted' && <Problem error={asset.error} retry={asset.reload} />}
      {canPropose && asset.data && asset.data.status !== 'killed' && (
        <div class="row">
          <ProposeCaption edit={edit} caption={asset.data.caption} onChange={onChange} />
        </div>
      )}
    </article>
  );
}

function Answers({ edit: { id, status, proposal }, onChange }: EditProps): VNode {
  const { run, isBusy, error } = useAction(async (step: string, body: object, done: string) => {
    // A refusal may mean that the proposal has been replaced, so it is read again either way.
    await write('POST', `/v1/edits/${id}/${step}`, body).finally(onChange);
    toast(done);
  });
  const button = (label: string, kind: string, ...args: Parameters<typeof run>): VNode => (
    <button
      type="button"
      class={kind}
      aria-disabled={isBusy}
      // "Take back" appears where "Grant" was, and a double click must not press both.
      onClick={({ detail }) => detail < 2 && run(...args)}
    >
      {label}
    </button>
  );
  const decision = (approve: boolean): object => ({ proposal: proposal?.number, approve });
  const isGranted = status === 'granted' || status === 'proposed';
  return (
    <>
      <div class="row">
        {status === 'proposed' && (
          <>
            {button('Approve', 'primary', 'decision', decision(true), 'The caption is published.')}
            {button('Reject', '', 'decision', decision(false), 'The proposal is rejected.')}
          </>
        )}
        {isGranted
          ? button('Take back the right', '', 'answer', { grant: false }, 'Taken back.')
          : button(
              'Grant',
              status === 'asked' ? 'primary' : '',
              'answer',
              { grant: true },
              'Granted.',
            )}
        {status === 'asked' && button('Decline', '', 'answer', { grant: false }, 'Declined.')}
      </div>
      <Problem error={error} />
    </>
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
