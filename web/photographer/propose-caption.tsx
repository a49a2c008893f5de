import type { VNode } from 'preact';
import type { EditRight } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { invalid } from '../api/refusal';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { toast } from '../ui/states';

interface ProposeCaptionProps {
  edit: EditRight;
  /** The asset's present one. */
  caption: string | null;
}

export function ProposeCaption({ edit, caption }: ProposeCaptionProps): VNode {
  const open = edit.proposal?.status === 'open' ? edit.proposal : undefined;
  async function propose(values: Values): Promise<void> {
    const body = { caption: values.raw('caption').trim(), note: values.text('note') };
    if (body.caption === caption) throw invalid('caption', 'It has this caption already.');
    await write('POST', `/v1/edits/${edit.id}/proposal`, body);
    toast('Sent to the photographer.');
  }
  return (
    <DialogButton
      label={open ? 'Change proposal' : 'Propose a caption'}
      title="Propose a caption"
      submit="Send proposal"
      onSubmit={propose}
    >
      <Field label="Caption">
        <textarea
          name="caption"
          required
          dir="auto"
          rows={6}
          maxLength={LIMITS.captionLength}
          defaultValue={open?.caption ?? caption ?? ''}
        />
      </Field>
      <Field label="Note" hint="Optional. If approved, it is shown as the reason for the change.">
        <input name="note" maxLength={LIMITS.reasonLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}
