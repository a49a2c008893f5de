import { cloneElement, type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useEffect, useId, useRef } from 'preact/hooks';
import { invalid, Refusal } from '../api/refusal';
import { useAction } from './action';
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
    throw invalid(name, `"${text}" is not a whole number. Use digits only.`);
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

const FaultyField = createContext<Refusal['field']>(undefined);

/** Submits once at a time, and keeps what was typed when it is refused. */
export function Form({ submit, isDangerous, onSubmit, onCancel, children }: FormProps): VNode {
  const { run, isBusy, error, refusal } = useAction(onSubmit);
  const ref = useRef<HTMLFormElement>(null);
  const field = refusal?.field;
  const place = field && ref.current?.querySelector(`[data-field="${CSS.escape(field.name)}"]`);
  useEffect(() => {
    place?.closest('details')?.setAttribute('open', '');
    place?.querySelector<HTMLElement>('input, textarea, select')?.focus();
  }, [refusal]);
  return (
    <form
      ref={ref}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        run(new Values(event.currentTarget));
      }}
    >
      <FaultyField.Provider value={field}>{children}</FaultyField.Provider>
      <Problem error={place ? undefined : error} />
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
  const { name } = children.props as { name?: string };
  const faulty = useContext(FaultyField);
  const control = {
    id,
    'aria-invalid': faulty && faulty.name === name,
    'aria-describedby': hint ? `${id}-hint` : undefined,
  };
  return (
    <div class="field" data-field={name}>
      <label for={id}>{label}</label>
      {cloneElement(children, control)}
      <FieldFault name={name} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** Goes inside an element whose `data-field` is the same name. */
export function FieldFault({ name }: { name: string | undefined }): VNode | null {
  const field = useContext(FaultyField);
  if (!field || field.name !== name) return null;
  return (
    <small class="fault" role="alert">
      {field.message}
    </small>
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
      <button
        type="button"
        class={props.class}
        aria-busy={isBusy}
        // Another may appear in its place, and a double click must not press both.
        onClick={({ detail }) => detail < 2 && run()}
      >
        {props.children}
      </button>
      <Problem error={error} />
    </>
  );
}
