import { type Signal, useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FiledAsset } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { writeBasedOn } from './correct-dialog';
import { sendFile } from './send-file';

export function ReplaceFile({ asset }: { asset: Asset }): VNode {
  const sentFraction = useSignal<number | undefined>(undefined);
  const [warnings, setWarnings] = useState<string[]>([]);
  const based = writeBasedOn(asset);

  async function replace(values: Values): Promise<void> {
    const file = new FormData(values.form).get('file') as File;
    const marks = { creator: asset.creator, credit: asset.credit, copyright: asset.copyright };
    const upload = await sendFile(file, {
      fields: { ...marks, kind: asset.kind, gps: values.text('gps') },
      onProgress: (fraction) => (sentFraction.value = fraction),
    }).finally(() => (sentFraction.value = undefined));
    const body = { file: upload.file, fileName: upload.fileName, reason: values.text('reason') };
    const replaced = await based((basedOn) =>
      write<FiledAsset>('PATCH', `/v1/assets/${asset.id}`, { ...body, basedOn }),
    );
    setWarnings([...(replaced.warnings ?? []), ...upload.warnings]);
    const isNew = replaced.version > asset.version;
    if (isNew) toast(`Version ${replaced.version} has this file.`);
    else if (!replaced.warnings) toast('It has this very file already.');
  }

  return (
    <>
      <DialogButton
        label="Replace file"
        title="Replace the file"
        submit="Replace"
        onSubmit={replace}
      >
        <p>
          Licence holders are told, and can download either file. Nobody else gets the old one. The
          caption and other text stay as they are here, whatever the new file says.
        </p>
        <Field label="New file">
          <input name="file" type="file" required />
        </Field>
        <Field label="GPS position in it">
          <select name="gps">
            <option value="remove">Remove it</option>
            <option value="remove-signed">Remove it, even with its Content Credentials</option>
            <option value="keep">Keep it for buyers</option>
          </select>
        </Field>
        <Field label="Reason" hint="Optional.">
          <input name="reason" maxLength={LIMITS.reasonLength} autocomplete="off" />
        </Field>
        <Progress of={sentFraction} />
      </DialogButton>
      {warnings.map((warning) => (
        <p key={warning} class="notice warn tool-warning" role="alert">
          {warning}
        </p>
      ))}
    </>
  );
}

function Progress({ of }: { of: Signal<number | undefined> }): VNode | null {
  if (of.value === undefined) return null;
  return <progress class="wide-progress" aria-label="Upload" value={of.value} />;
}
