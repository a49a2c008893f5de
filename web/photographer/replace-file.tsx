import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { sendFile } from './send-file';

export function ReplaceFile({ asset, onChange }: { asset: Asset; onChange: () => void }): VNode {
  const [sentFraction, setSentFraction] = useState<number>();
  const [warnings, setWarnings] = useState<string[]>([]);

  async function replace(values: Values): Promise<void> {
    const file = new FormData(values.form).get('file') as File;
    const replaced = await sendFile<Asset & { warnings?: string[] }>(
      'PATCH',
      `/v1/assets/${asset.id}`,
      file,
      { fields: { reason: values.text('reason') }, onProgress: setSentFraction },
    ).finally(() => setSentFraction(undefined));
    setWarnings(replaced.warnings ?? []);
    const isNew = replaced.version > asset.version;
    toast(isNew ? `Saved as version ${replaced.version}.` : 'It has this very file already.');
    onChange();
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
          Licence holders are told, and can download the new file. The caption and other text stay
          as they are here, whatever the new file says.
        </p>
        <Field label="New file">
          <input name="file" type="file" required />
        </Field>
        <Field label="Reason" hint="Optional.">
          <input name="reason" maxLength={LIMITS.reasonLength} autocomplete="off" />
        </Field>
        {sentFraction !== undefined && (
          <progress class="wide-progress" aria-label="Upload" value={sentFraction} />
        )}
      </DialogButton>
      {warnings.map((warning) => (
        <p key={warning} class="notice warn tool-warning" role="alert">
          {warning}
        </p>
      ))}
    </>
  );
}
