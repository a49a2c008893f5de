import { z } from 'zod';
import { type Encoding, encodingNamed, ENCODINGS } from '../encodings';
import { Count } from '../scalars';
import { BankPayment } from '../trade';

const repeated = (form: RegExp, error: string): z.ZodType<string[] | undefined> =>
  z
    .preprocess(
      (given) => [given].flat(),
      z
        .array(
          z
            .string()
            .max(1000)
            .refine((one) => form.test(one), error),
        )
        .max(200),
    )
    .optional();

/** Each is the answer to one kind of question, and is remembered for files of the same layout. */
export const BankAnswers = z.strictObject({
  columns: repeated(
    /^\s*(account|amount|reference|date)\s*=\s*\S/i,
    'must give a heading to any of account, amount, reference and date, such as "account=Payer,amount=Paid in"',
  ),
  moneyIn: repeated(/^.+=/s, 'must be a heading and a value, such as "D/K=K"'),
  decimal: z.enum(['point', 'comma']).optional(),
  dates: z.enum(['day-first', 'month-first']).optional(),
  encoding: z
    .string()
    .transform(encodingNamed)
    .pipe(z.enum(Object.keys(ENCODINGS) as Encoding[]))
    .optional(),
  askAgain: z.enum(['true']).optional().describe('Set aside what was remembered'),
});
export type BankAnswers = z.infer<typeof BankAnswers>;

export const BankQuestion = z
  .object({
    question: z.string(),
    parameter: BankAnswers.keyof().exclude(['askAgain']),
    choices: z.array(z.object({ label: z.string(), answer: z.string() })),
    takesSeveral: z.boolean(),
  })
  .meta({ id: 'BankQuestion' });
export type BankQuestion = z.infer<typeof BankQuestion>;

export const PaymentStatus = z.enum([
  'to_mint',
  'minted',
  'already_minted',
  'reversed',
  'unknown_account',
  'other_currency',
  'fraction',
  'unsure',
  'conflict',
  'unreadable',
]);
export type PaymentStatus = z.infer<typeof PaymentStatus>;

export const ReviewedPayment = z
  .object({
    row: Count.describe("As a spreadsheet numbers it, or in CAMT the payment's number"),
    account: z.string().nullable(),
    amount: Count.nullable().describe('In coins'),
    reference: z.string().nullable().describe('What to mint it under, so that it mints once'),
    status: PaymentStatus,
    mint: z.string().nullable(),
    payment: BankPayment.optional().describe('To be sent with its mint'),
    money: z.string().describe('As the file has it'),
    text: z.string(),
    detail: z.string().nullable().describe('Why it does not mint as it stands'),
    canAssign: z.boolean().describe('Whether it may be minted for an account that the admin names'),
  })
  .meta({ id: 'ReviewedPayment' });
export type ReviewedPayment = z.infer<typeof ReviewedPayment>;

export const BankReview = z
  .object({
    questions: z.array(BankQuestion).describe('While there are any, the rest is empty'),
    payments: z.array(ReviewedPayment),
    passedOver: z.array(Count).describe('The rows of money that went out, or has not arrived'),
    remarks: z.array(z.object({ row: Count, text: z.string() })).describe('Totals and footnotes'),
    remembered: z.boolean().describe('Whether earlier answers were used'),
  })
  .meta({ id: 'BankReview' });
export type BankReview = z.infer<typeof BankReview>;
