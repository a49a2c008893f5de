import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Dialog } from '../ui/dialog';
import { Form, type Values } from '../ui/form';
import { capitalised } from '../ui/format';

interface Made {
  token: string | null;
}

interface TokenButtonProps {
  label: string;
  title: string;
  submit: string;
  isDangerous?: boolean;
  /** What to call the secret. */
  secret?: 'token' | 'login';
  make: (values: Values) => Promise<Made>;
  /** What to do with the token. */
  advice: string;
  /** What to do if the answer was a repeat's, which has no token. */
  ifLost: string;
  children: ComponentChildren;
}

/** Opens a form that makes a token, and then shows the token, once, in the same dialog. */
export function TokenButton({
  label,
  title,
  make,
  advice,
  ifLost,
  secret = 'token',
  ...form
}: TokenButtonProps): VNode {
  const [step, setStep] = useState<'closed' | 'asking' | Made>('closed');
  const close = (): void => setStep('closed');
  return (
    <>
      <button type="button" onClick={() => setStep('asking')}>
        {label}
      </button>
      {step !== 'closed' && (
        <Dialog
          title={
            step === 'asking' ? title : step.token ? `The new ${secret}` : `The ${secret} was lost`
          }
          onClose={close}
          isPinned={step !== 'asking' && step.token !== null}
        >
          {step === 'asking' ? (
            <Form {...form} onCancel={close} onSubmit={(values) => make(values).then(setStep)} />
          ) : step.token ? (
            <Secret name={capitalised(secret)} token={step.token} advice={advice} onDone={close} />
          ) : (
            <Lost text={ifLost} onDone={close} />
          )}
        </Dialog>
      )}
    </>
  );
}

function Secret({
  name,
  token,
  advice,
  onDone,
}: {
  name: string;
  token: string;
  advice: string;
  onDone: () => void;
}): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const [outcome, setOutcome] = useState('');
  useLayoutEffect(() => box.current?.focus(), []);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(token);
      setOutcome('Copied.');
    } catch {
      // There is a clipboard only over TLS and on loopback, and only if the browser allows it.
      box.current?.select();
      setOutcome('Copy the selected text yourself.');
    }
  }

  return (
    <>
      <p class="notice warn">It is shown only this once, and stored nowhere.</p>
      <textarea ref={box} class="account-token" aria-label={name} readOnly rows={4} value={token} />
      <p class="muted">{advice}</p>
      <div class="row form-buttons">
        <span role="status">{outcome}</span>
        <button type="button" class="primary" onClick={() => void copy()}>
          Copy
        </button>
        <button type="button" onClick={onDone}>
          Done
        </button>
      </div>
    </>
  );
}

function Lost({ text, onDone }: { text: string; onDone: () => void }): VNode {
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => button.current?.focus(), []);
  return (
    <>
      <p class="notice warn" role="alert">
        {text}
      </p>
      <div class="row form-buttons">
        <button ref={button} type="button" onClick={onDone}>
          Close
        </button>
      </div>
    </>
  );
}
