import { electronicFormatIBAN, isValidBIC, isValidIBAN } from 'ibantools';
import { z } from 'zod';
import { Password } from './http/inputs';
import { text } from './text';

/** SEPA carries no longer name. */
const HOLDER_LENGTH = 70;

const bare = (typed: string): string =>
  electronicFormatIBAN(typed.normalize('NFKC').replace(/[\s\p{Cf}]/gu, '')) ?? '';

export const BankDetailsBody = z.strictObject({
  holder: z
    .string()
    .overwrite((name) =>
      name
        .replace(/\s+/g, ' ')
        .replace(/[\ufffe\uffff]/g, '')
        .trim(),
    )
    .pipe(text(HOLDER_LENGTH))
    .describe('The name as the bank has it'),
  iban: z
    .string()
    .overwrite((typed) => bare(typed).replace(/^IBAN:?/, ''))
    .refine(
      (iban) => isValidIBAN(iban),
      'must be an IBAN, and this one has a wrong or missing character',
    ),
  bic: z
    .string()
    .overwrite(bare)
    .refine(isValidBIC, 'must be a BIC of 8 or 11 letters and digits')
    .optional(),
  password: Password.optional().describe('Needed if the account has a password'),
});
export type BankDetailsBody = z.infer<typeof BankDetailsBody>;
