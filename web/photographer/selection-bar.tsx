import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import type { AssetChange } from '../../protocol/http/desk-inputs';
import { LIMITS } from '../../protocol/limits';
import { changesFor } from '../../protocol/many-changes';
import { TEXT_LABELS } from '../../protocol/text-labels';
import { changesBetween } from '../api/based-write';
import { invalid, Refusal } from '../api/refusal';
import type { Listing } from '../pictures/listing';
import { Dialog } from '../ui/dialog';
import { ActionButton, Field, Form, type Values } from '../ui/form';
import { coins, counted, LICENCES, nameOf, number } from '../ui/format';
import { toast } from '../ui/states';
import { changeMany, type Planned, refundableOf } from './many-changes';
import { NO_TERMS, priceIn } from './terms';
import { PriceFields } from './terms-fields';

/** What can be done to a selection: its form, and from that each picture's change, if it needs one. */
interface Job {
  verb: string;
  done: string;
  fields: ComponentChildren;
  changer(values: Values): (asset: Asset) => AssetChange | undefined;
  warning?(assets: Asset[]): Promise<string>;
}

const reasonField = (hint: string, required = false): VNode => (
  <Field label="Reason" hint={hint}>
    <input name="reason" required={required} maxLength={LIMITS.reasonLength} autocomplete="off" />
  </Field>
);

const JOBS: Job[] = [
  {
    verb: 'Correct',
    done: 'corrected',
    fields: (
      <>
        <div class="fields">
          <Field label="Replace" hint="A name, wherever it stands but in credits">
            <input name="replace" maxLength={LIMITS.detailLength} autocomplete="off" />
          </Field>
          <Field label="With">
            <input name="with" maxLength={LIMITS.detailLength} autocomplete="off" />
          </Field>
        </div>
        <Field label="Event" hint="If blank, each keeps its own.">
          <input name="event" maxLength={LIMITS.detailLength} autocomplete="off" />
        </Field>
        <PriceFields initial={NO_TERMS}>A price left blank stays as it is.</PriceFields>
        {reasonField('Licence holders are told, unless only prices change.')}
      </>
    ),
    changer(values) {
      const [old, wanted] = [values.text('replace'), values.text('with')];
      if (!old !== !wanted)
        throw invalid(old ? 'with' : 'replace', 'Give both the old name and the new.');
      const prices = LICENCES.map((one) => [one, priceIn(values, one) ?? undefined] as const);
      const common: AssetChanges = {
        event: values.text('event'),
        prices: Object.fromEntries(prices),
      };
      const reason = values.text('reason');
      return (asset) => {
        const own = changesFor(asset, common, old && wanted ? { old, new: wanted } : undefined);
        return (
          own && { action: 'correct', asset: asset.id, ...own, reason, basedOn: asset.version }
        );
      };
    },
  },
  {
    verb: 'Withdraw',
    done: 'withdrawn',
    fields: reasonField('Optional. Licences already sold stand.'),
    changer: (values) => (asset) =>
      asset.status === 'withdrawn'
        ? undefined
        : { action: 'withdraw', asset: asset.id, reason: values.text('reason') },
  },
  {
    verb: 'Kill',
    done: 'killed',
    fields: reasonField('Licence holders read this, and it is kept for ever.', true),
    changer: (values) => (asset) => ({
      action: 'kill',
      asset: asset.id,
      reason: values.raw('reason'),
    }),
    async warning(assets) {
      const { licences, coins: paid } = await refundableOf(assets);
      return `Nobody may use these again. This refunds ${counted(licences, 'licence')} so far, ${coins(paid)} in all, and cannot be undone.`;
    },
  },
];

/** Lets a photographer tick her own pictures in a grid, and change them together. */
export function SelectionBar({ listing }: { listing: Listing }): VNode | null {
  const [job, setJob] = useState<Job>();
  const { selection, items } = listing;
  if (items.value.length === 0) return null;
  if (!selection.value) {
    return (
      <div class="row selection">
        <button type="button" onClick={() => (selection.value = new Set())}>
          Select
        </button>
      </div>
    );
  }
  async function selectAll(): Promise<void> {
    await listing.loadAll();
    selection.value &&= new Set(items.value.map(({ asset }) => asset.id));
  }
  const { size } = selection.value;
  return (
    <div class="row selection open" role="group" aria-label="Selection">
      <p role="status">{number(size)} selected</p>
      <ActionButton onClick={selectAll}>Select all</ActionButton>
      {JOBS.map((one) => (
        <button key={one.verb} type="button" disabled={size === 0} onClick={() => setJob(one)}>
          {one.verb}
        </button>
      ))}
      <button type="button" onClick={() => (selection.value = undefined)}>
        Done
      </button>
      {job && <JobDialog job={job} listing={listing} onClose={() => setJob(undefined)} />}
    </div>
  );
}

function JobDialog({
  job,
  listing,
  onClose,
}: {
  job: Job;
  listing: Listing;
  onClose: () => void;
}): VNode {
  const [shown, setShown] = useState<{ plan: Planned[]; warning: string | undefined }>();
  const chosen = listing.items.value.flatMap(({ asset }) =>
    listing.selection.value?.has(asset.id) ? asset : [],
  );

  async function prepare(values: Values): Promise<void> {
    const changeOf = job.changer(values);
    const plan = chosen.flatMap((asset) => {
      const change = asset.status === 'killed' ? undefined : changeOf(asset);
      return change ? { asset, change } : [];
    });
    if (plan.length === 0) throw new Refusal('invalid_input', 'This would change none of them.');
    setShown({ plan, warning: await job.warning?.(plan.map(({ asset }) => asset)) });
  }

  async function carryOut(plan: Planned[]): Promise<void> {
    await changeMany(plan, (asset) => listing.update(asset));
    toast(`${counted(plan.length, 'picture')} ${job.done}.`);
    onClose();
  }

  return (
    <Dialog
      title={`${job.verb} ${counted(shown?.plan.length ?? chosen.length, 'picture')}`}
      onClose={onClose}
    >
      {/* Hidden and not removed, so that going back finds what was typed. */}
      <div hidden={shown !== undefined}>
        <Form submit="Show what changes" onSubmit={prepare} onCancel={onClose}>
          {job.fields}
        </Form>
      </div>
      {shown && (
        <Form
          submit={`${job.verb} them`}
          isDangerous={job.verb !== 'Correct'}
          onSubmit={() => carryOut(shown.plan)}
          onCancel={() => setShown(undefined)}
        >
          <Plan plan={shown.plan} />
          {shown.plan.length < chosen.length && (
            <p class="muted">
              {counted(chosen.length - shown.plan.length, 'other')} will stay as before.
            </p>
          )}
          {shown.warning && <p class="notice bad">{shown.warning}</p>}
        </Form>
      )}
    </Dialog>
  );
}

const PRICE_LABELS = Object.fromEntries(LICENCES.map((one) => [one, `The ${one} price`]));

function Plan({ plan }: { plan: Planned[] }): VNode {
  const details = ({ asset, change }: Planned): string[] => {
    if (change.action !== 'correct') return [];
    const { prices, ...text } = change;
    return [
      ...changesBetween(asset, { ...asset, ...text }, TEXT_LABELS, 'becomes'),
      ...changesBetween(asset.prices, { ...asset.prices, ...prices }, PRICE_LABELS, 'becomes'),
    ];
  };
  return (
    // With the focus here, a second Enter confirms nothing unread.
    <ul class="planned" tabIndex={0} aria-label="What changes" ref={focus}>
      {plan.map((planned) => (
        <li key={planned.asset.id}>
          <bdi>{nameOf(planned.asset)}</bdi>
          {details(planned).map((line) => (
            <small key={line}>{line}</small>
          ))}
        </li>
      ))}
    </ul>
  );
}

function focus(element: HTMLElement | null): void {
  setTimeout(() => element?.focus());
}
