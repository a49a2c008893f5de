import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { myAccount, refreshWallet } from '../api/session';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { AskToEdit } from './ask-to-edit';
import { CorrectDialog } from './correct-dialog';
import { ReplaceFile } from './replace-file';

export interface AssetToolsProps {
  asset: Asset;
  onChange: () => void;
}

/** What the caller may do to an asset besides buying it. */
export function AssetTools(props: AssetToolsProps): VNode | null {
  const { asset } = props;
  const { name, role } = myAccount();
  if (asset.status === 'killed') return null;
  const isOwner = asset.photographer === name;
  if (!isOwner && role !== 'admin') return <AskToEdit key={asset.id} asset={asset} />;
  return (
    <div key={asset.id} class="row" role="group" aria-label="Manage this asset">
      {isOwner && <Correct {...props} />}
      {isOwner && <ReplaceFile {...props} />}
      {isOwner && asset.status === 'available' && <Withdraw {...props} />}
      <Kill {...props} isOwner={isOwner} />
    </div>
  );
}

function Correct(props: AssetToolsProps): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Correct
      </button>
      {isOpen && <CorrectDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Withdraw({ asset, onChange }: AssetToolsProps): VNode {
  async function withdraw(values: Values): Promise<void> {
    await write('POST', `/v1/assets/${asset.id}/withdraw`, { reason: values.text('reason') });
    toast('Withdrawn from sale.');
    onChange();
  }
  return (
    <DialogButton
      label="Withdraw"
      title="Withdraw from sale?"
      submit="Withdraw for good"
      isDangerous
      onSubmit={withdraw}
    >
      <p>
        Nobody can buy it any more. Licences already sold stand, and you keep what they earned. This
        cannot be undone.
      </p>
      <Field label="Reason" hint="Optional.">
        <input name="reason" maxLength={LIMITS.reasonLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function Kill({ asset, onChange, isOwner }: AssetToolsProps & { isOwner: boolean }): VNode {
  async function kill(values: Values): Promise<void> {
    await write('POST', `/v1/assets/${asset.id}/kill`, { reason: values.raw('reason').trim() });
    toast('Killed. Its licence holders are told. What could not be paid back is owed to them.');
    if (isOwner) void refreshWallet();
    onChange();
  }
  const whose = isOwner ? 'your' : 'the photographer’s';
  return (
    <DialogButton
      label="Kill"
      class="kill-button"
      title="Kill this asset?"
      submit="Kill and refund"
      isDangerous
      onSubmit={kill}
    >
      <p>
        Everybody who holds a licence is told not to use it, and it can no longer be seen or
        downloaded.{' '}
        {isOwner &&
          asset.status === 'available' &&
          'If you only want to stop selling it, withdraw it instead.'}
      </p>
      <p class="notice bad">
        <strong>Every active licence is refunded, and this cannot be undone.</strong> What they
        earned comes out of {whose} balance, then out of pending payouts, which are cancelled.
        Anything still missing is owed from later earnings.
      </p>
      <Field label="Reason" hint="Licence holders read this, and it is kept for ever.">
        <textarea name="reason" required rows={2} maxLength={LIMITS.reasonLength} />
      </Field>
    </DialogButton>
  );
}
