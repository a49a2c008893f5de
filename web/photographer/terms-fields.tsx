import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useTopics } from '../api/cache';
import { Field, FieldFault } from '../ui/form';
import { capitalised, LICENCES } from '../ui/format';
import { Loaded } from '../ui/states';
import type { TypedTerms } from './terms';

const TOPICS_WITHOUT_SEARCH = 20;
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The controls that `termsIn` reads. */
export function TermsFields(props: { initial: TypedTerms; hasEmbargo?: boolean }): VNode {
  const [initial] = useState(props.initial);
  return (
    <>
      <TopicChoices initial={initial.topics} />
      <PriceFields initial={initial}>A licence left blank is not offered.</PriceFields>
      {(props.hasEmbargo ?? true) && (
        <Field label="Embargo until" hint={`Optional. In your time zone, ${ZONE}.`}>
          <input
            name="embargo"
            type="datetime-local"
            max="9999-01-01T00:00"
            defaultValue={initial.embargo}
          />
        </Field>
      )}
    </>
  );
}

export function PriceFields({
  initial,
  children,
}: {
  initial: TypedTerms;
  children: string;
}): VNode {
  return (
    <fieldset>
      <legend>Prices in coins</legend>
      <div class="price-fields">
        {LICENCES.map((licence) => (
          <Field key={licence} label={capitalised(licence)}>
            <input
              name={licence}
              inputMode="numeric"
              autocomplete="off"
              defaultValue={initial[licence]}
            />
          </Field>
        ))}
      </div>
      <small>{children}</small>
    </fieldset>
  );
}

function TopicChoices({ initial }: { initial: string[] }): VNode {
  const topics = useTopics();
  const [chosen, setChosen] = useState(initial);
  const [sought, setSought] = useState('');
  const toggle = (topic: string): void =>
    setChosen((old) => (old.includes(topic) ? old.filter((t) => t !== topic) : [...old, topic]));
  const isShown = (topic: string): boolean =>
    chosen.includes(topic) || topic.includes(sought.trim().toLowerCase());
  return (
    <fieldset class="topic-choices" data-field="topics">
      <legend>Topics</legend>
      <Loaded of={topics}>
        {(all) => (
          <>
            {all.length > TOPICS_WITHOUT_SEARCH && (
              <input
                type="search"
                aria-label="Find a topic"
                placeholder="Find a topic"
                onInput={(event) => setSought(event.currentTarget.value)}
                // Enter would submit the form around it.
                onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
              />
            )}
            <div class="choices">
              {all.filter(isShown).map((topic) => (
                <label key={topic}>
                  <input
                    type="checkbox"
                    name="topics"
                    value={topic}
                    checked={chosen.includes(topic)}
                    onChange={() => toggle(topic)}
                  />
                  {topic}
                </label>
              ))}
            </div>
          </>
        )}
      </Loaded>
      <FieldFault name="topics" />
    </fieldset>
  );
}
