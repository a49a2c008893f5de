import type { VNode } from 'preact';
import type { Retracted } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { accountPath } from '../api/read';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { counted } from '../ui/format';
import { toast } from '../ui/states';

function Reason({ hint }: { hint: string }): VNode {
  return (
    <Field label="Reason" hint={hint}>
      <textarea name="reason" required rows={2} maxLength={LIMITS.reasonLength} />
    </Field>
  );
}

export function Report({ asset }: { asset: Asset }): VNode {
  async function report(values: Values): Promise<void> {
    await write('POST', `/v1/assets/${asset.id}/report`, { reason: values.raw('reason') });
    toast('Reported. You can follow it under Reviews.');
  }
  return (
    <DialogButton label="Report" title="Report this picture" submit="Send report" onSubmit={report}>
      <Reason hint="Admins read this, and it is kept for ever." />
    </DialogButton>
  );
}

export function Redact({ asset }: { asset: Asset }): VNode {
  async function redact(values: Values): Promise<void> {
    await write('POST', `/v1/assets/${asset.id}/redact`, { reason: values.raw('reason') });
    toast('Redacted.');
  }
  return (
    <DialogButton
      label="Redact"
      title="Redact this picture?"
      submit="Erase for good"
      isDangerous
      onSubmit={redact}
    >
      <p>
        It is killed and refunded, its text is hidden in every version, and its files are deleted.
        The ledger’s blocks, the terms in receipts and earlier backups keep what they have.
      </p>
      <Reason hint="Everybody can read this, so quote nothing." />
    </DialogButton>
  );
}

export function Release({ asset }: { asset: Asset }): VNode {
  async function release(values: Values): Promise<void> {
    const account = values.raw('account');
    await write('POST', `/v1/assets/${asset.id}/release`, { account });
    toast(`${account} can now publish this picture.`);
  }
  return (
    <DialogButton
      label="Release"
      title="Release it to its true owner"
      submit="Release picture"
      onSubmit={release}
    >
      <Field label="Photographer" hint="Nobody else can publish this picture.">
        <input name="account" required maxLength={LIMITS.nameLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

export function RetractAll({ name, kill }: { name: string; kill: boolean }): VNode {
  const label = kill ? 'Kill all' : 'Withdraw all';
  async function retract(values: Values): Promise<void> {
    const asked = { kill, reason: values.raw('reason') };
    let count = 0;
    for (let part: Retracted | undefined; part?.more ?? true;) {
      const body = { ...asked, after: part?.cursor };
      part = await write<Retracted>('POST', `${accountPath(name)}/assets/retract`, body);
      count += part.count;
    }
    toast(`${kill ? 'Killed' : 'Withdrew'} ${counted(count, 'picture')}.`);
  }
  return (
    <DialogButton
      label={label}
      title={`${label} of ${name}’s pictures?`}
      submit={label}
      isDangerous
      onSubmit={retract}
    >
      <p>{kill ? 'Every licence is refunded. This cannot be undone.' : 'Licences stand.'}</p>
      <Reason hint="The photographer reads this, and it is kept for ever." />
    </DialogButton>
  );
}
