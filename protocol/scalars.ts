import { z } from 'zod';
import { SHORT_ID_LENGTH } from './hashing';
import { LIMITS } from './limits';
import { canonical, text } from './text';

export const ShortId = z
  .string()
  .regex(
    new RegExp(`^[0-9a-z]{${SHORT_ID_LENGTH}}$`),
    `must be an id of ${SHORT_ID_LENGTH} lower-case letters and digits`,
  );

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in lower-case hex');

export const RequestId = z
  .string()
  .regex(/^[A-Za-z0-9._:-]{1,128}$/, 'must be 1 to 128 letters, digits or . _ : -');

/** A time as the ledger stores it: UTC with milliseconds, so that text order is time order. */
export const Instant = z.iso.datetime({
  precision: 3,
  error: 'must be a UTC time such as 2027-01-31T18:00:00.000Z',
});

/** Any RFC 3339 time, read as an `Instant`. A refusal also names `alternative`, if there is one. */
export function typedInstant(alternative?: string): z.ZodType<string, string> {
  const wanted = 'must be a time with its zone, such as 2027-01-31T18:00:00+01:00';
  const error = alternative === undefined ? wanted : `${wanted}, or ${alternative}`;
  return (
    z
      .string()
      // RFC 3339 also allows lower case and a space, and people leave out the seconds.
      .overwrite((time) =>
        time
          .trim()
          .toUpperCase()
          .replace(' ', 'T')
          .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00'),
      )
      .pipe(z.iso.datetime({ offset: true, error }))
      .transform((time) => new Date(time).toISOString())
      .pipe(Instant)
  );
}

export const TypedInstant = typedInstant();

export function wholeNumber(min: number, max: number, unit = ''): z.ZodNumber {
  const error = `must be a whole number${unit} from ${min} to ${max}`;
  return z.int({ error, abort: true }).min(min, { error }).max(max, { error });
}

/** A number from a form, a query or a command line. Only plain digits count: `12.50` does not. */
export function typed(number: z.ZodNumber): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
    number,
  );
}

export const Price = wholeNumber(1, LIMITS.price, ' of coins');
export const MintAmount = wholeNumber(1, LIMITS.mint, ' of coins');
export const Count = wholeNumber(0, Number.MAX_SAFE_INTEGER);
export const Version = wholeNumber(1, Number.MAX_SAFE_INTEGER);
export const PageLimit = wholeNumber(1, LIMITS.pageItems);
export const Reference = text(LIMITS.referenceLength);

const CONFUSABLE_SCRIPTS = [/\p{sc=Latin}/u, /\p{sc=Cyrillic}/u, /\p{sc=Greek}/u];

/** Cyrillic and Greek letters that look like Latin ones, among what the scripts share. */
const LOOKS_LATIN = /^(?=.*\p{L})[аеорсухіјѕһԁԛԝӏαικνορυ\p{M}\d._-]+$/u;

/** Signed requests carry names in their canonical spelling only. */
export const AccountName = z
  .string()
  .refine(
    (name) => name.length <= LIMITS.nameLength && /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(name),
    {
      error: `must be 1 to ${LIMITS.nameLength} letters, digits, dots, dashes or underscores, starting with a letter or digit`,
      abort: true,
    },
  )
  .refine(
    (name) => name === canonical(name),
    'must be in lower case and form NFKC, with nothing invisible',
  )
  // Coins are minted to a name, so one must not pass for another.
  .refine(
    (name) => CONFUSABLE_SCRIPTS.filter((script) => script.test(name)).length <= 1,
    'must not mix Latin, Cyrillic and Greek letters',
  )
  .refine((name) => !LOOKS_LATIN.test(name), 'must not look like a name in Latin letters');

/** Where to look among names. It need not be a name itself. */
export const NamePart = z
  .string()
  .refine(
    (part) => part.length <= LIMITS.nameLength,
    `must be at most ${LIMITS.nameLength} characters`,
  );

export const TypedAccountName = z.string().overwrite(canonical).pipe(AccountName);
