import { Fragment, type VNode } from 'preact';
import type { Asset } from '../../protocol/asset';
import type { Refundable } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { hasMovedOn, useGet } from '../api/cache';
import { Refusal } from '../api/refusal';
import { myAccount } from '../api/session';
import { write } from '../api/write';
import { Redact, Release, Report } from '../rights/asset-actions';
import { DialogButton } from '../ui/dialog';
import { ActionButton, Field, type Values } from '../ui/form';
import { coins, counted } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { AskToEdit } from './ask-to-edit';
import { Correct } from './correct-dialog';
import { ReplaceFile } from './replace-file';

const refundablePath = (id: string): string => `/v1/assets/${id}/refundable`;

interface AssetToolsProps {
  asset: Asset;
}

/** What the caller may do to an asset besides buying it. */
export function AssetTools(props: AssetToolsProps): VNode | null {
  const { asset } = props;
  const { name, role } = myAccount();
  const [isOwner, isAdmin] = [asset.photographer === name, role === 'admin'];
  const isKilled = asset.status === 'killed';
  if (!isOwner && !isAdmin) {
    return (
      <Fragment key={asset.id}>
        {!isKilled && !asset.orderKey && <AskToEdit asset={asset} />}
        <Report asset={asset} />
      </Fragment>
    );
  }
  if (isKilled && !isAdmin) return null;
  const mayRelist = asset.status === 'withdrawn' && isAdmin === (asset.withdrawnBy !== undefined);
  const mayWithdraw = asset.status === 'available' || (isAdmin && asset.status === 'withdrawn');
  return (
    <div key={asset.id} class="row" role="group" aria-label="Manage this picture">
      {isOwner && <Correct {...props} />}
      {isOwner && !asset.orderKey && <ReplaceFile {...props} />}
      {mayRelist ? <Relist {...props} /> : mayWithdraw && <Withdraw {...props} isOwner={isOwner} />}
      {isKilled ? <Release {...props} /> : <Kill {...props} isOwner={isOwner} />}
      {isAdmin && !asset.redacted && <Redact {...props} />}
    </div>
  );
}

function Relist({ asset }: AssetToolsProps): VNode {
  return (
    <ActionButton onClick={() => write('POST', `/v1/assets/${asset.id}/relist`)}>
      Undo withdrawal
    </ActionButton>
  );
}

function Withdraw({ asset, isOwner }: AssetToolsProps & { isOwner: boolean }): VNode {
  async function withdraw(values: Values): Promise<void> {
    await write('POST', `/v1/assets/${asset.id}/withdraw`, { reason: values.text('reason') });
    toast('It is withdrawn from sale.');
  }
  return (
    <DialogButton
      label="Withdraw"
      title="Withdraw from sale?"
      submit="Take off sale"
      isDangerous
      onSubmit={withdraw}
    >
      <p>Nobody can buy it until this is undone. Licences already sold stand.</p>
      <Field label="Reason" hint={isOwner ? 'Optional.' : 'The photographer reads this.'}>
        <input
          name="reason"
          required={!isOwner}
          maxLength={LIMITS.reasonLength}
          autocomplete="off"
        />
      </Field>
    </DialogButton>
  );
}

function Kill({ asset, isOwner }: AssetToolsProps & { isOwner: boolean }): VNode {
  async function kill(values: Values): Promise<void> {
    // Sales are on another channel, so the ledger cannot make the kill depend on them.
    if (await hasMovedOn(refundablePath(asset.id))) {
      throw new Refusal('version_changed', 'What this refunds has just changed. Read it again.');
    }
    const reason = values.raw('reason').trim();
    const killed = await write<Asset>('POST', `/v1/assets/${asset.id}/kill`, { reason });
    toast(
      killed.reason === reason
        ? 'Killed. Its licence holders are told. What could not be paid back is owed to them.'
        : 'It had been killed already, so its holders read the other reason.',
    );
  }
  return (
    <DialogButton
      label="Kill"
      class="kill-button"
      title="Kill this picture?"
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
      <Refunds id={asset.id} whose={isOwner ? 'your' : 'the photographer’s'} />
      <Field label="Reason" hint="Licence holders read this, and it is kept for ever.">
        <textarea name="reason" required rows={2} maxLength={LIMITS.reasonLength} />
      </Field>
    </DialogButton>
  );
}

function Refunds({ id, whose }: { id: string; whose: string }): VNode {
  return (
    <Loaded of={useGet<Refundable>(refundablePath(id))}>
      {({ licences, coins: paid }) =>
        licences === 0 ? (
          <p class="notice bad">
            <strong>This cannot be undone.</strong> Nobody holds a licence, so nothing is refunded.
          </p>
        ) : (
          <p class="notice bad">
            <strong>
              This refunds {counted(licences, 'licence')}, {coins(paid)} in all, and cannot be
              undone.
            </strong>{' '}
            The market gives back its fees. The rest comes out of {whose} balance, then out of
            pending payouts, which are cancelled. Anything still missing is owed from later
            earnings.
          </p>
        )
      }
    </Loaded>
  );
}
