import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { useAll } from '../api/cache';
import { create } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { ProposeCaption } from './propose-caption';

export function AskToEdit({ asset }: { asset: Asset }): VNode | null {
  const { data, error } = useAll<EditRight>('/v1/edits');
  // Asking twice does nothing, so it is offered even if the list could not be had.
  if (!data && !error) return null;
  const edit = data?.find((one) => one.asset === asset.id);

  if (edit?.status === 'granted') {
    return (
      <div class="row">
        <ProposeCaption edit={edit} caption={asset.caption} />
      </div>
    );
  }
  if (edit && edit.status !== 'declined') {
    return (
      <p class="muted">
        <Link href="/edits">
          {edit.status === 'asked' ? 'Your request to edit' : 'Your caption'}
        </Link>{' '}
        is waiting for the photographer.
      </p>
    );
  }

  async function ask(values: Values): Promise<void> {
    const { isNew } = await create('/v1/edits', { asset: asset.id, note: values.text('note') });
    toast(
      `${isNew ? 'Asked' : 'Your account had asked already'}. The answer will be under Edit requests.`,
    );
  }
  return (
    <div class="row">
      <DialogButton
        label="Ask to edit the caption"
        title="Ask to edit the caption"
        submit="Send request"
        onSubmit={ask}
      >
        <p>
          {edit && 'The photographer said no last time. '}If <bdi>{asset.photographer}</bdi> agrees,
          you can propose captions. Each one needs approval before anybody else sees it here.
        </p>
        <Field label="Note" hint="Optional. It is kept for ever.">
          <textarea name="note" rows={2} maxLength={LIMITS.reasonLength} />
        </Field>
      </DialogButton>
    </div>
  );
}
