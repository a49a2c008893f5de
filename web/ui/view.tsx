import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

export const viewTitle = signal('');

interface ViewProps {
  title: string;
  /** A sentence under the heading. */
  lead?: ComponentChildren;
  /** Buttons beside the heading. */
  actions?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}

/** One address's content, under its heading. */
export function View({ title, lead, actions, class: kind = '', children }: ViewProps): VNode {
  useEffect(() => void (viewTitle.value = title), [title]);
  return (
    <div class={`view ${kind}`}>
      <div class="view-head">
        <div>
          <h1 dir="auto">{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, actions, children }: CardProps): VNode {
  return (
    <section class="card stack">
      {title && (
        <div class="row spread">
          <h2>{title}</h2>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

/** A figure under its label. Put several in a `dl` of class `figures`. */
export function Figure({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <div class="card">
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** A row of a `dl` of class `facts`. One with nothing to say is left out. */
export function Fact({
  label,
  children,
}: {
  label: string;
  children: ComponentChildren;
}): VNode | null {
  if (!children) return null;
  return (
    <div>
      <dt>{label}</dt>
      <dd dir="auto">{children}</dd>
    </div>
  );
}

export type Tone = 'plain' | 'good' | 'warn' | 'bad';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** How many things are `what`, beside a link to them. */
export function Count({ of, what }: { of: string | number; what: string }): VNode | null {
  if (of === 0) return null;
  return (
    <span class="count">
      {of}
      <span class="unseen"> {what}</span>
    </span>
  );
}
