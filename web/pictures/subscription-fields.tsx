import type { VNode } from 'preact';
import { LIMITS } from '../../protocol/limits';
import type { SavedCriteria } from '../../protocol/subscription';
import { Field, type Values } from '../ui/form';

export function CriteriaFields({ topics, q, photographer, event, filter }: SavedCriteria): VNode {
  return (
    <>
      <div class="fields">
        <Field label="Topics" hint="With commas between">
          <input name="topics" defaultValue={topics.join(', ')} />
        </Field>
        <Field label="Photographer">
          <input name="photographer" defaultValue={photographer ?? ''} autocapitalize="none" />
        </Field>
      </div>
      <div class="fields">
        <Field label="Words">
          <input name="q" defaultValue={q ?? ''} maxLength={LIMITS.queryLength} />
        </Field>
        <Field label="Event">
          <input name="event" defaultValue={event ?? ''} maxLength={LIMITS.detailLength} />
        </Field>
      </div>
      <Field
        label="Filter"
        hint={
          <>
            For example <code>(goal OR final) AND editorial &lt; 100</code>
          </>
        }
      >
        <input name="filter" defaultValue={filter ?? ''} spellcheck={false} />
      </Field>
    </>
  );
}

/** The gateway takes a blank field for one that asks for nothing. */
export function criteriaIn(form: Values): Record<string, string> {
  const fields = ['topics', 'q', 'photographer', 'event', 'filter'];
  return Object.fromEntries(fields.map((name) => [name, form.raw(name)]));
}
