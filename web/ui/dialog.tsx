import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Form, type FormProps } from './form';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Only its own buttons close it, for what cannot be shown again. */
  isPinned?: boolean;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser keeps the focus in it, and gives it back. */
export function Dialog({ title, onClose, isPinned, children }: DialogProps): VNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // A form that needs no typing would be confirmed by a second Enter, before it had been read.
    if (dialog?.querySelector('form')?.checkValidity()) dialog.querySelector('h2')?.focus();
    return () => dialog?.close();
  }, []);
  // A write's answer must be seen.
  const mustStay = (): boolean =>
    Boolean(ref.current?.querySelector('[aria-busy=true]') ?? isPinned);
  return (
    <dialog
      ref={ref}
      aria-labelledby={id}
      onCancel={(event) => mustStay() && event.preventDefault()}
      onClose={() => {
        // The event also follows a dialog's removal, by when another may have taken its place.
        if (!ref.current) return;
        // A browser lets a page refuse one Escape, and not the next.
        if (mustStay()) ref.current.showModal();
        else onClose();
      }}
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

/**
 * A button that opens a form in a dialog, which closes when the form has been accepted. The form
 * stays as it was when opened, so that what it sends is based on what was read.
 */
export function DialogButton({ label, class: kind, ...props }: DialogButtonProps): VNode {
  const [opened, setOpened] = useState<typeof props>();
  const close = (): void => setOpened(undefined);
  return (
    <>
      <button type="button" class={kind} onClick={() => setOpened(props)}>
        {label}
      </button>
      {opened && (
        <Dialog title={opened.title} onClose={close}>
          <Form
            {...opened}
            onCancel={close}
            onSubmit={(values) => opened.onSubmit(values).then(close)}
          />
        </Dialog>
      )}
    </>
  );
}
