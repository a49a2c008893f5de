import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Form, type FormProps } from './form';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser keeps the focus in it, and gives it back. */
export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // A form that needs no typing would be confirmed by a second Enter, before it had been read.
    if (dialog?.querySelector('form')?.checkValidity()) dialog.querySelector('h2')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-labelledby={id}
      // The event also follows a dialog's removal, by when another may have taken its place.
      onClose={() => ref.current && onClose()}
      // A write's answer must be seen.
      onCancel={(event) => ref.current?.querySelector('[aria-busy=true]') && event.preventDefault()}
      // The second half of the double click that opened it must not confirm it.
      onKeyDownCapture={(event) => {
        if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement))
          event.preventDefault();
      }}
      onClickCapture={(event) => {
        if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
      }}
    >
      <div class="stack">
        <h2 id={id} tabIndex={-1} dir="auto">
          {title}
        </h2>
        {children}
      </div>
    </dialog>
  );
}

interface DialogButtonProps extends Omit<FormProps, 'onCancel'> {
  label: ComponentChildren;
  title: string;
  class?: string;
}

/** A button that opens a form in a dialog, which closes when the form has been accepted. */
export function DialogButton({ label, title, class: kind, ...form }: DialogButtonProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button type="button" class={kind} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          <Form
            {...form}
            onCancel={close}
            onSubmit={(values) => form.onSubmit(values).then(close)}
          />
        </Dialog>
      )}
    </>
  );
}
