import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { BankQuestion, BankReview } from '../../protocol/http/bank-files';
import { exchange, withQuery } from '../api/read';
import { invalid, messageOf } from '../api/refusal';
import { useFileDrop } from '../ui/file-drop';
import { Form, type Values } from '../ui/form';
import { counted } from '../ui/format';
import { Problem } from '../ui/states';
import { Card } from '../ui/view';
import { PaymentsReview } from './payments-review';

type Answers = Record<string, string[]>;

interface Reading {
  file: File;
  answers: Answers;
  review: BankReview;
  /** Makes a new review start afresh. */
  serial: number;
}

export function BankFileCard(): VNode {
  const [reading, setReading] = useState<Reading>();
  const [error, setError] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const latest = useRef(0);

  async function read(file: File, answers: Answers): Promise<void> {
    const serial = ++latest.current;
    const review = await exchange<BankReview>(withQuery('/v1/bank-files', answers), {
      method: 'POST',
      body: file,
    });
    if (serial === latest.current) setReading({ file, answers, review, serial });
  }
  function open([file, another]: File[], answers: Answers = {}): void {
    if (!file) return;
    setReading(undefined);
    setError(another && 'Drop one statement at a time.');
    if (!another)
      read(file, answers).catch((cause: unknown) => setError(`${file.name}: ${messageOf(cause)}`));
  }
  const isOver = useFileDrop(({ files }) => open(Array.from(files)));

  return (
    <Card title="From the bank">
      <div class={`drop-zone small ${isOver ? 'over' : ''}`}>
        <strong>Drop a statement here, as CSV or CAMT.053</strong>
        <button type="button" onClick={() => input.current?.click()}>
          Choose a statement
        </button>
        <input
          ref={input}
          type="file"
          hidden
          onChange={({ currentTarget }) => {
            open(Array.from(currentTarget.files ?? []));
            currentTarget.value = '';
          }}
        />
      </div>
      <Problem error={error} />
      {reading && (
        <div class="row spread">
          <p>
            <bdi class="admin-strong">{reading.file.name}</bdi>
            {reading.review.passedOver.length > 0 &&
              `: passed over ${counted(reading.review.passedOver.length, 'row')} of money that went out, or has not arrived.`}
          </p>
          {(reading.review.remembered || Object.keys(reading.answers).length > 0) && (
            <button type="button" onClick={() => open([reading.file], { askAgain: ['true'] })}>
              Answer its questions again
            </button>
          )}
        </div>
      )}
      {reading &&
        (reading.review.questions.length > 0 ? (
          <Questions
            key={reading.serial}
            {...reading}
            onAnswers={(answers) => read(reading.file, answers)}
          />
        ) : (
          <PaymentsReview key={reading.serial} review={reading.review} />
        ))}
    </Card>
  );
}

function Questions({
  review,
  answers,
  onAnswers,
}: Reading & { onAnswers: (answers: Answers) => Promise<void> }): VNode {
  function submit(form: Values): Promise<void> {
    const all = { ...answers };
    review.questions.forEach(({ parameter }, at) => {
      const chosen = form.all(String(at));
      if (chosen.length === 0)
        throw invalid(
          String(at),
          'Answer each question. If no row is money received, there is nothing to mint.',
        );
      all[parameter] = [
        ...(['columns', 'moneyIn'].includes(parameter) ? (all[parameter] ?? []) : []),
        ...chosen,
      ];
    });
    return onAnswers(all);
  }
  const ask = ({ question, choices, takesSeveral }: BankQuestion, at: number): VNode => (
    <fieldset key={at} class="books-question">
      <legend>{question}</legend>
      {choices.map(({ label, answer }) => (
        <label key={answer}>
          <input type={takesSeveral ? 'checkbox' : 'radio'} name={String(at)} value={answer} />{' '}
          <bdi>{label}</bdi>
        </label>
      ))}
    </fieldset>
  );
  return (
    <Form submit="Remember and go on" onSubmit={submit}>
      {review.questions.map(ask)}
    </Form>
  );
}
