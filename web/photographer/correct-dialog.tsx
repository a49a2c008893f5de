import type { VNode } from 'preact';
import { type FiledAsset } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { TEXT_LABELS } from '../../protocol/text-labels';
import { basedWrite, changesBetween, type Write } from '../api/based-write';
import { get } from '../api/read';
import { Refusal } from '../api/refusal';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { LICENCES } from '../ui/format';
import { toast } from '../ui/states';
import { asTyped, haveSameTopics, repricedLicences, termsIn } from './terms';
import { TermsFields } from './terms-fields';
import { textChangesIn, TextFields } from './text-fields';

/** Only what differs, so that a correction of one field never undoes that of another. */
function changesIn(values: Values, asset: Asset): AssetChanges {
  const changes: AssetChanges = textChangesIn(values, asset);
  const terms = termsIn(values, asset.embargo);
  if (!haveSameTopics(terms, asset)) changes.topics = terms.topics;
  if (terms.embargo !== asset.embargo) changes.embargo = terms.embargo;
  for (const licence of repricedLicences(terms, asset)) {
    changes.prices = { ...changes.prices, [licence]: terms.prices[licence] };
  }
  return changes;
}

export function writeBasedOn(asset: Asset): Write<number> {
  return basedWrite(asset.version, async () => {
    const now = await get<Asset>(`/v1/assets/${asset.id}`);
    const prices = Object.fromEntries(LICENCES.map((one) => [one, `The ${one} price`]));
    const changes = [
      ...changesBetween(asset, now, { ...TEXT_LABELS, topics: 'Topics', embargo: 'Embargo' }),
      ...changesBetween(asset.prices, now.prices, prices),
      ...(now.sha256 === asset.sha256 ? [] : [`It has a new file, ${now.fileName}.`]),
    ];
    return { basedOn: now.version, changes };
  });
}

export function Correct({ asset }: { asset: Asset }): VNode {
  const based = writeBasedOn(asset);
  async function save(values: Values): Promise<void> {
    const changes = changesIn(values, asset);
    if (Object.keys(changes).length === 0) {
      throw new Refusal('invalid_input', 'You have not changed anything.');
    }
    const body = { ...changes, reason: values.text('reason') };
    const { version, warnings = [] } = await based((basedOn) =>
      write<FiledAsset>('PATCH', `/v1/assets/${asset.id}`, { ...body, basedOn }),
    );
    // Somebody else may have made the same changes a moment ago.
    toast([`Version ${version} has these changes.`, ...warnings].join(' '));
  }

  return (
    <DialogButton
      label="Correct"
      title="Correct or reprice"
      submit="Save new version"
      onSubmit={save}
    >
      <TextFields text={asset} />
      <TermsFields initial={asTyped(asset)} />
      <Field label="Reason" hint="Licence holders are told, unless only prices change.">
        <input name="reason" maxLength={LIMITS.reasonLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}
