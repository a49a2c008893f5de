import { quoted } from '../../protocol/text';
import { CommandError, UsageError } from '../shared/exit';
import { note } from '../terminal/output';
import { confirm, hasTerminal } from '../terminal/prompt';
import { shellWord } from '../terminal/safe-text';
import { ANY_VALUE, type Answer, type Question } from './direction';

/** A column with more values than this is asked about as a whole. */
const VALUES_SHOWN = 6;

/** Asks which rows are money received. `--yes` is no answer, since it would mint the debits. */
export async function askDirections(path: string, questions: Question[]): Promise<Answer[]> {
  if (!hasTerminal()) throw new UsageError(howToAnswer(path, questions));
  const answers: Answer[] = [];
  for (const question of questions) {
    const { column, values } = question;
    note(describeQuestion(question));
    const before = answers.length;
    if (values.length > VALUES_SHOWN) {
      const isAnyIn = await confirm('Is every row money received, whatever it has there?');
      if (isAnyIn) answers.push({ column, value: ANY_VALUE });
    } else {
      for (const value of values) {
        const isIn = await confirm(`Is a row with ${shown(value)} there money received?`);
        if (isIn) answers.push({ column, value });
      }
    }
    if (answers.length === before) {
      throw new CommandError(
        'declined',
        'Nothing was minted. Keep only money received in the file.',
      );
    }
  }
  return answers;
}

function howToAnswer(path: string, questions: Question[]): string {
  const flag = (column: string, value: string): string =>
    `--money-in ${shellWord(`${column}=${value}`)}`;
  return [
    `Which rows of ${path} are money received? Nothing was minted.`,
    ...questions.flatMap((question) => [
      describeQuestion(question),
      `  Add ${flag(question.column, 'VALUE')} for each value that means money received, or ${flag(question.column, ANY_VALUE)} if it marks no direction.`,
    ]),
    'In a terminal, the command asks. --yes does not answer this.',
  ].join('\n');
}

function describeQuestion({ column, values }: Question): string {
  const some = values.slice(0, VALUES_SHOWN).map(shown).join(', ');
  const more = values.length > VALUES_SHOWN ? ' and more' : '';
  return `The column ${quoted(column)} could say which way the money went. It holds ${some}${more}.`;
}

const shown = (value: string): string => (value === '' ? 'nothing' : quoted(value));
