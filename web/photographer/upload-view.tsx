import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { ENCODINGS } from '../../protocol/encodings';
import { LIMITS } from '../../protocol/limits';
import { Refusal } from '../api/refusal';
import { ActionButton, Field, Form, Values } from '../ui/form';
import { counted, number } from '../ui/format';
import { Card, View } from '../ui/view';
import { DropZone } from './drop-zone';
import { type Reading, reading } from './reading';
import { spareSidecars } from './sidecars';
import { NO_TERMS, type Terms, termsIn, typedIn } from './terms';
import { TermsFields } from './terms-fields';
import {
  addFiles,
  canRetry,
  chooseReading,
  isAt,
  isFinished,
  publish,
  queue,
  remove,
  send,
  sidecars,
} from './upload-queue';
import { UploadRow } from './upload-row';

/** Kept, like the queue, while other views are looked at. */
let typed = NO_TERMS;
let typedEvent = '';

function choicesForAll(values: Values): Terms & { event?: string } {
  const event = values.text('event');
  return { ...termsIn(values), ...(event && { event }) };
}

export function UploadView(): VNode {
  const side = useRef<HTMLDivElement>(null);
  const form = (): HTMLFormElement | null | undefined => side.current?.querySelector('form');
  const remember = (): void => {
    const element = form();
    if (!element) return;
    typed = typedIn(new Values(element));
    typedEvent = new Values(element).raw('event');
  };

  function retry(): Promise<void> {
    const failed = queue.value.filter(canRetry);
    const unpublished = failed.filter((item) => isAt(item, 'ready'));
    for (const item of failed) send(item);
    const element = form();
    if (unpublished.length > 0 && element?.reportValidity()) {
      publish(unpublished, choicesForAll(new Values(element)));
    }
    return Promise.resolve();
  }

  const items = queue.value;
  const unused = spareSidecars(items, sidecars.value);
  return (
    <View
      title="Upload"
      lead="Captions and credits are read from your files and their sidecars. Nobody sees them until you publish, and then they stay for good."
      actions={<Link href="/cameras">Send from a camera</Link>}
    >
      <div class="upload-desk">
        <div class="stack">
          <DropZone isSmall={items.length > 0} onFiles={addFiles} />
          <ReadingChoices />
          {unused.length > 0 && (
            <p class="notice">
              No picture here has the name of{' '}
              {unused
                .slice(0, 3)
                .map(({ file }) => file.name)
                .join(' or ')}
              {unused.length > 3 && `, or of ${counted(unused.length - 3, 'more sidecar')}`}.
            </p>
          )}
          {items.length > 0 && (
            <section class="card" aria-label="Files">
              <Summary retry={retry} toTerms={() => form()?.querySelector('input')?.focus()} />
              <ul class="upload-list">
                {items.map((item) => (
                  <UploadRow key={item.id} item={item} />
                ))}
              </ul>
            </section>
          )}
        </div>
        <div ref={side} class="upload-terms" onChange={remember}>
          <Card title="For all files">
            <PublishForm />
          </Card>
        </div>
      </div>
    </View>
  );
}

function ReadingChoices(): VNode {
  const { gps, encoding } = reading.value;
  return (
    <div class="fields">
      <Field label="GPS position in a file">
        <select
          value={gps}
          onChange={({ currentTarget: { value } }) =>
            chooseReading({ gps: value as Reading['gps'] })
          }
        >
          <option value="remove">Remove it</option>
          <option value="keep">Keep it for buyers</option>
        </select>
      </Field>
      <Field label="Text encoding">
        <select
          value={encoding}
          onChange={({ currentTarget: { value } }) => chooseReading({ encoding: value })}
        >
          <option value="">Not named</option>
          {Object.entries(ENCODINGS).map(([name, script]) => (
            <option key={name} value={name}>
              {script}, {name}
            </option>
          ))}
        </select>
      </Field>
    </div>
  );
}

function PublishForm(): VNode {
  const ready = queue.value.filter((item) => isAt(item, 'ready'));
  const coming = queue.value.filter((item) => isAt(item, 'waiting', 'sending')).length;
  function submit(values: Values): Promise<void> {
    if (queue.value.some((item) => isAt(item, 'ready', 'publishing'))) {
      publish(ready, choicesForAll(values));
      return Promise.resolve();
    }
    throw new Refusal('invalid_input', 'No file is ready to be published.');
  }
  return (
    // Enter in a price must not publish a whole shoot.
    <div
      onKeyDown={(event) => {
        if (event.key === 'Enter' && event.target instanceof HTMLInputElement)
          event.preventDefault();
      }}
    >
      <Form
        submit={ready.length > 0 ? `Publish ${counted(ready.length, 'file')}` : 'Publish'}
        onSubmit={submit}
      >
        <TermsFields initial={typed} />
        <Field label="Event for all" hint="Optional. It replaces a file’s own.">
          <input name="event" maxLength={LIMITS.detailLength} defaultValue={typedEvent} />
        </Field>
        {coming > 0 && (
          <small>{counted(coming, 'file')} still uploading. You can publish the others now.</small>
        )}
      </Form>
    </div>
  );
}

function Summary({ retry, toTerms }: { retry: () => Promise<void>; toTerms: () => void }): VNode {
  const items = queue.value;
  const retriable = items.filter(canRetry).length;
  const finished = items.filter(isFinished);
  const counts = {
    uploading: items.filter((item) => isAt(item, 'waiting', 'sending')),
    ready: items.filter((item) => isAt(item, 'ready') && !canRetry(item)),
    publishing: items.filter((item) => isAt(item, 'publishing')),
    published: items.filter((item) => isAt(item, 'published')),
    held: items.filter((item) => isAt(item, 'held')),
    'left out': items.filter((item) => isAt(item, 'known', 'duplicate')),
    failed: items.filter((item) => isAt(item, 'refused') || canRetry(item)),
  };
  return (
    <div class="row spread">
      <p role="status">
        <strong>{counted(items.length, 'file')}:</strong>{' '}
        {Object.entries(counts)
          .filter(([, some]) => some.length > 0)
          .map(([state, some]) => `${number(some.length)} ${state}`)
          .join(', ')}
      </p>
      <div class="row">
        {items.some((item) => isAt(item, 'ready')) && (
          <button type="button" class="to-terms" onClick={toTerms}>
            Go to topics and prices
          </button>
        )}
        {retriable > 0 && (
          <ActionButton onClick={retry}>Retry {counted(retriable, 'file')}</ActionButton>
        )}
        {finished.length > 0 && (
          <button type="button" onClick={() => remove(finished)}>
            Clear finished
          </button>
        )}
      </div>
    </div>
  );
}
