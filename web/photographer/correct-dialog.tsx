import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Asset, type AssetText } from '../../protocol/asset';
import { type AssetChanges } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { Refusal } from '../api/refusal';
import { write } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Field, Form, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { asTyped, haveSameTopics, repricedLicences, termsIn } from './terms';
import { TermsFields } from './terms-fields';

type TextName = Exclude<keyof AssetText, 'keywords'>;

const LONG_TEXTS: readonly TextName[] = ['caption', 'instructions', 'usageTerms'];
const LINES: readonly TextName[] = ['title', 'creator', 'credit', 'copyright', 'takenAt'];

/** What a control makes of a text that nobody touches: an `input` drops its line breaks. */
function untouched(text: string | null, isLong: boolean): string {
  return (text ?? '').replace(/\r\n?|\n/g, isLong ? '\n' : '').trim();
}

/** Only what differs, so that a correction never undoes another that was made meanwhile. */
function changesIn(values: Values, asset: Asset): AssetChanges {
  const changes: AssetChanges = {};
  for (const name of [...LONG_TEXTS, ...LINES]) {
    const typed = untouched(values.raw(name), true);
    if (typed !== untouched(asset[name], LONG_TEXTS.includes(name))) changes[name] = typed || null;
  }
  const keywords = untouched(values.raw('keywords'), true);
  if (keywords !== untouched(asset.keywords.join('\n'), true)) {
    changes.keywords = keywords
      .split('\n')
      .map((keyword) => keyword.trim())
      .filter(Boolean);
  }

  const terms = termsIn(values, asset.embargo);
  if (!haveSameTopics(terms, asset)) changes.topics = terms.topics;
  if (terms.embargo !== asset.embargo) changes.embargo = terms.embargo;
  for (const licence of repricedLicences(terms, asset)) {
    changes.prices = { ...changes.prices, [licence]: terms.prices[licence] };
  }
  return changes;
}

interface CorrectDialogProps {
  asset: Asset;
  onChange: () => void;
  onClose: () => void;
}

export function CorrectDialog({ onChange, onClose, ...props }: CorrectDialogProps): VNode {
  // Changes are counted from the version that the form was filled with.
  const [asset] = useState(props.asset);

  async function save(values: Values): Promise<void> {
    const changes = changesIn(values, asset);
    if (Object.keys(changes).length === 0) {
      throw new Refusal('invalid_input', 'You have not changed anything.');
    }
    const body = { ...changes, reason: values.text('reason') };
    const { version } = await write<Asset>('PATCH', `/v1/assets/${asset.id}`, body);
    toast(`Saved as version ${version}.`);
    onClose();
    onChange();
  }

  const text = (name: TextName, label: string, hint?: string): VNode => {
    const control = { name, dir: 'auto', defaultValue: asset[name] ?? '' } as const;
    return (
      <Field label={label} hint={hint}>
        {LONG_TEXTS.includes(name) ? (
          <textarea {...control} rows={name === 'caption' ? 4 : 2} />
        ) : (
          <input {...control} />
        )}
      </Field>
    );
  };

  return (
    <Dialog title="Correct or reprice" onClose={onClose}>
      <Form submit="Save new version" onSubmit={save} onCancel={onClose}>
        {text('title', 'Title')}
        {text('caption', 'Caption')}
        <details class="fold">
          <summary>Keywords, credit and restrictions</summary>
          <div class="stack">
            <Field label="Keywords" hint="One on each line.">
              <textarea name="keywords" rows={4} defaultValue={asset.keywords.join('\n')} />
            </Field>
            <div class="fields">
              {text('creator', 'Creator')}
              {text('credit', 'Credit')}
            </div>
            {text('copyright', 'Copyright')}
            {text('instructions', 'Instructions')}
            {text('usageTerms', 'Usage terms')}
            {text('takenAt', 'Taken', 'Such as 2027-01-31 or 2027-01-31T18:00:00+01:00.')}
          </div>
        </details>
        <TermsFields initial={asTyped(asset)} />
        <Field label="Reason" hint="Licence holders are told, unless only prices change.">
          <input name="reason" maxLength={LIMITS.reasonLength} autocomplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}
