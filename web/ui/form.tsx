import { cloneElement, type ComponentChildren, type VNode } from 'preact';
import { useId } from 'preact/hooks';
import { useAction } from '../api/hooks';
import { Refusal } from '../api/refusal';
import { Problem } from './states';

/** What a form holds, by the names of its controls. */
export class Values {
  private readonly data: FormData;

  constructor(readonly form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  /** Exactly as typed, as a password must be. */
  raw(name: string): string {
    return this.all(name)[0] ?? '';
  }

  /** Trimmed, and `undefined` if blank. */
  text(name: string): string | undefined {
    return this.raw(name).trim() || undefined;
  }

  /** `undefined` if blank. Only digits count: `1.500` is 1,500 to some and 1.5 to others. */
  whole(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d{1,15}$/.test(text)) return Number(text);
    throw new Refusal('invalid_input', `"${text}" is not a whole number. Use digits only.`);
  }

  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }
}

export interface FormProps {
  /** What the button says. */
  submit: string;
  isDangerous?: boolean;
  onSubmit: (values: Values) => Promise<unknown>;
  onCancel?: () => void;
  children?: ComponentChildren;
}

/** Submits once at a time, and keeps what was typed when it is refused. */
export function Form({ submit, isDangerous, onSubmit, onCancel, children }: FormProps): VNode {
  const { run, isBusy, error } = useAction(onSubmit);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        run(new Values(event.currentTarget));
      }}
    >
      {children}
      <Problem error={error} />
      <div class="row form-buttons">
        {onCancel && (
          <button type="button" onClick={onCancel} disabled={isBusy}>
            Cancel
          </button>
        )}
        <button class={isDangerous ? 'danger' : 'primary'} aria-busy={isBusy}>
          {submit}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  /** One `input`, `select` or `textarea`. */
  children: VNode;
}

export function Field({ label, hint, children }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** A button that does something at once, and shows a refusal beside itself. */
export function ActionButton(props: {
  onClick: () => Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}): VNode {
  const { run, isBusy, error } = useAction(props.onClick);
  return (
    <>
      <button type="button" class={props.class} aria-busy={isBusy} onClick={() => run()}>
        {props.children}
      </button>
      <Problem error={error} />
    </>
  );
}
