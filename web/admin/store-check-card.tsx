import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { StoreCheckPage, StoreFinding } from '../../protocol/http/store';
import { refresh } from '../api/cache';
import { exchange } from '../api/read';
import { type Action, useAction } from '../ui/action';
import { AssetLink } from '../ui/asset-link';
import { capitalised, counted, number } from '../ui/format';
import { Problem } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge, Card } from '../ui/view';

const SHOWN_FINDINGS = 200;

const COLUMNS: Column<StoreFinding>[] = [
  {
    title: 'What',
    cell: ({ asset, name }) =>
      asset ? <AssetLink id={asset} /> : <code class="admin-name">{name}</code>,
  },
  { title: 'Kind', cell: ({ kind }) => (kind === 'blob' ? 'File' : capitalised(kind)) },
  { title: 'Store', cell: ({ store }) => capitalised(store ?? 'all') },
  { title: 'Fault', cell: ({ fault }) => capitalised(fault) },
  {
    title: 'Outcome',
    cell: ({ repaired }) =>
      repaired ? <Badge tone="good">Repaired</Badge> : <Badge tone="bad">Not repaired</Badge>,
  },
];

export function StoreCheckCard(): VNode {
  const { progress, run, stop, isBusy, error } = useStoreCheck();
  const start = progress?.more ? 'Go on' : 'Check the store';
  const button = (
    <button
      type="button"
      class={isBusy ? '' : 'primary'}
      // The second half of a double click must not stop what the first began.
      onClick={({ detail }) => detail < 2 && (isBusy ? stop() : run())}
    >
      {isBusy ? 'Stop' : start}
    </button>
  );
  return (
    <Card title="Store check" actions={button}>
      <p class="muted">
        Verifies every file and record, repairs what the other store has a good copy of, and looks
        for originals that are lost. It runs while this view is open.
      </p>
      {isBusy && <progress class="admin-progress" aria-label="Checking" />}
      <Problem error={error} />
      <div role="status">{progress && <Summary {...progress} isBusy={isBusy} />}</div>
      {progress && progress.items.length > 0 && <Findings items={progress.items} />}
    </Card>
  );
}

function Summary({
  items,
  checked,
  unchecked,
  more,
  isBusy,
}: StoreCheckPage & { isBusy: boolean }): VNode {
  const left = items.filter(({ repaired }) => !repaired).length;
  const unfinished = isBusy ? 'Checking. So far:' : 'Not finished. So far:';
  const isWhole = !more && unchecked.length === 0;
  const fair = isWhole ? 'good' : isBusy ? '' : 'warn';
  return (
    <p class={`notice ${left > 0 ? 'bad' : fair}`}>
      {more ? unfinished : 'Finished:'} {counted(checked.blobs, 'file')},{' '}
      {counted(checked.records, 'record')} and {counted(checked.originals, 'original')} checked.{' '}
      {items.length === 0
        ? 'No fault found.'
        : `${counted(items.length, 'fault')} found, ${number(items.length - left)} repaired.`}
      {unchecked.map((role) => ` The ${role} store was down, and has not been checked in full.`)}
    </p>
  );
}

function Findings({ items }: { items: StoreFinding[] }): VNode {
  // An original is listed once for each version that has it.
  const keyOf = ({ kind, name, store }: StoreFinding): string => `${kind} ${name} ${store}`;
  const distinct = [...new Map(items.map((item) => [keyOf(item), item])).values()];
  const worstFirst = distinct.sort((a, b) => Number(a.repaired) - Number(b.repaired));
  return (
    <>
      <Table
        label="Findings"
        columns={COLUMNS}
        rows={worstFirst.slice(0, SHOWN_FINDINGS)}
        keyOf={keyOf}
      />
      {distinct.length > SHOWN_FINDINGS && (
        <p class="muted">
          These are the first {SHOWN_FINDINGS}, with those that are not repaired on top.
        </p>
      )}
    </>
  );
}

interface StoreCheck extends Action<[]> {
  /** All pages so far, as one. */
  progress: StoreCheckPage | undefined;
  stop: () => void;
}

function joined(earlier: StoreCheckPage, page: StoreCheckPage): StoreCheckPage {
  return {
    ...page,
    items: [...earlier.items, ...page.items],
    unchecked: [...new Set([...earlier.unchecked, ...page.unchecked])],
    checked: {
      blobs: earlier.checked.blobs + page.checked.blobs,
      records: earlier.checked.records + page.checked.records,
      originals: earlier.checked.originals + page.checked.originals,
    },
  };
}

/** It outlives the view, so that a look at a finding does not lose the rest. */
const found = signal<StoreCheckPage | undefined>(undefined);

/** `run` goes on from where a check stopped or failed, and starts anew after one that ended. */
function useStoreCheck(): StoreCheck {
  const progress = found.value;
  const running = useRef<AbortController | undefined>(undefined);
  const stop = (): void => running.current?.abort();
  useEffect(() => stop, []);

  const action = useAction(async () => {
    let all = progress?.more ? progress : undefined;
    found.value = all;
    const { signal: stopped } = (running.current = new AbortController());
    // A page that is under way is waited for, since it may report a repair.
    do {
      const body = JSON.stringify({ after: all?.cursor });
      const page = await exchange<StoreCheckPage>('/v1/store/check', { method: 'POST', body });
      all = all ? joined(all, page) : page;
      found.value = all;
    } while (all.more && !stopped.aborted);
    await refresh('/v1/status');
  });
  return { ...action, progress, stop };
}
