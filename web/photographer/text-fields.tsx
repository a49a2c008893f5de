import type { VNode } from 'preact';
import type { AssetText } from '../../protocol/asset';
import { CAPTURE_TIME, isRealTime } from '../../protocol/clock';
import { SOURCE_TYPES, sourceTypeNamed } from '../../protocol/source-type';
import { TEXT_LABELS, TEXT_NAMES } from '../../protocol/text-labels';
import { invalid } from '../api/refusal';
import { Field, type Values } from '../ui/form';
import { shownSourceType, shownTakenAt } from '../ui/format';

type TextName = keyof AssetText;

const ROWS: Partial<Record<TextName, number>> = {
  caption: 4,
  keywords: 4,
  instructions: 2,
  usageTerms: 2,
  people: 2,
};

const HINTS: Partial<Record<TextName, string>> = {
  keywords: 'One on each line.',
  people: 'One on each line.',
  location: 'Within the city, such as a stadium.',
  takenAt: 'Such as 2027-01-31, or 2027-01-31 18:00+01:00.',
};

/** As its control holds it if nobody touches it: an `input` drops line breaks. */
function asTyped(text: AssetText, name: TextName): string {
  const value =
    name === 'takenAt' ? shownTakenAt(text.takenAt ?? '') : [text[name]].flat().join('\n');
  return value.replace(/\r\n?|\n/g, ROWS[name] ? '\n' : '').trim();
}

function typedTakenAt(typed: string): string {
  const joined = typed
    .toUpperCase()
    .replace(/,?\s+(?=\d)/, 'T')
    .replace(/\s/g, '');
  if (joined !== '' && !CAPTURE_TIME.test(joined)) {
    throw invalid('takenAt', 'Write the year, month and day in digits, as below.');
  }
  if (joined === '' || isRealTime(joined)) return joined;
  throw invalid('takenAt', 'There is no such day or zone.');
}

/** Only what differs from `text`, so that nothing is rewritten by having been shown. */
export function textChangesIn(values: Values, text: AssetText): Partial<AssetText> {
  const changes: Partial<AssetText> = {};
  for (const name of TEXT_NAMES) {
    const typed = values.raw(name).replace(/\r\n?/g, '\n').trim();
    if (typed === asTyped(text, name)) continue;
    if (name === 'keywords' || name === 'people')
      changes[name] = typed.split('\n').flatMap((one) => one.trim() || []);
    else if (name === 'digitalSourceType') changes[name] = sourceTypeNamed(typed) ?? null;
    else changes[name] = (name === 'takenAt' ? typedTakenAt(typed) : typed) || null;
  }
  return changes;
}

export function TextFields({ text, isUnfolded }: { text: AssetText; isUnfolded?: boolean }): VNode {
  const field = (name: TextName): VNode => {
    const control = { name, dir: 'auto', defaultValue: asTyped(text, name) } as const;
    return (
      <Field label={TEXT_LABELS[name]} hint={HINTS[name]}>
        {ROWS[name] ? <textarea {...control} rows={ROWS[name]} /> : <input {...control} />}
      </Field>
    );
  };
  return (
    <>
      {field('title')}
      {field('caption')}
      <details class="fold" open={isUnfolded}>
        <summary>Keywords, credit and restrictions</summary>
        <div class="stack">
          {field('keywords')}
          <div class="fields">
            {field('creator')}
            {field('credit')}
          </div>
          {field('copyright')}
          {field('instructions')}
          {field('usageTerms')}
          {field('takenAt')}
        </div>
      </details>
      <details class="fold" open={isUnfolded}>
        <summary>Event, place and people</summary>
        <div class="stack">
          <div class="fields">
            {field('event')}
            {field('jobId')}
          </div>
          <div class="fields">
            {field('location')}
            {field('city')}
          </div>
          <div class="fields">
            {field('state')}
            {field('country')}
          </div>
          {field('people')}
          <Field label={TEXT_LABELS.digitalSourceType}>
            <select name="digitalSourceType">
              <option value="">Not stated</option>
              {SOURCE_TYPES.map((type) => (
                <option key={type} value={type} selected={type === text.digitalSourceType}>
                  {shownSourceType(type)}
                </option>
              ))}
            </select>
          </Field>
        </div>
      </details>
    </>
  );
}
