import type { BankFileAnswers, BankQuestion } from '../../client';
import { flagOf } from '../shared/arguments';
import { CommandError, UsageError } from '../shared/exit';
import { note } from '../terminal/output';
import { askLine, hasTerminal } from '../terminal/prompt';
import { oneLine, shellWord } from '../terminal/safe-text';

function howToAnswer(path: string, questions: BankQuestion[]): string {
  return [
    `${path} needs an answer, which is then remembered. Nothing was minted.`,
    ...questions.flatMap(({ question, parameter, choices, takesSeveral }) => [
      question + (takesSeveral ? ' Add each that fits:' : ''),
      ...choices.map(
        ({ label, answer }) =>
          `  ${flagOf(parameter)} ${shellWord(answer)}   for ${oneLine(label)}`,
      ),
    ]),
    'In a terminal, the command asks. --yes does not answer this.',
  ].join('\n');
}

async function choose({ question, choices, takesSeveral }: BankQuestion): Promise<string[]> {
  note(question, ...choices.map(({ label }, at) => `  ${at + 1}  ${oneLine(label)}`));
  for (;;) {
    const typed = await askLine(
      takesSeveral ? 'Their numbers, or Enter to stop: ' : 'Its number, or Enter to stop: ',
    );
    if (typed === '') throw new CommandError('declined', 'Nothing was minted.');
    const chosen = typed.split(/[\s,]+/).map((number) => choices[Number(number) - 1]?.answer);
    if (chosen.every((one) => one !== undefined) && (takesSeveral || chosen.length === 1))
      return chosen;
  }
}

/** Adds the admin's answers to those given so far. `--yes` is none, since it could mint the debits. */
export async function answer(
  path: string,
  questions: BankQuestion[],
  given: BankFileAnswers,
): Promise<BankFileAnswers> {
  if (!hasTerminal()) throw new UsageError(howToAnswer(path, questions));
  const answers = { ...given };
  for (const question of questions) {
    const [{ parameter }, chosen] = [question, await choose(question)];
    if (parameter === 'columns' || parameter === 'moneyIn')
      answers[parameter] = [...(answers[parameter] ?? []), ...chosen];
    else answers[parameter] = chosen[0];
  }
  return answers;
}
