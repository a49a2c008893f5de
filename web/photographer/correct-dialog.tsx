import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { Refusal } from '../api/refusal';
import { write } from '../api/write';
import { Dialog } from '../ui/dialog';
import { Field, Form, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { changesIn, LONG_TEXTS, type TextName } from './correction';
import { asTyped } from './terms';
import { TermsFields } from './terms-fields';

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
