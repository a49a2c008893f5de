import { z } from 'zod';
import { Label, MonthlyLimit, OpenRole, PublicKey, Scopes } from '../account';
import { AssetKind, AssetText, FileName, Licence } from '../asset';
import { type Encoding, encodingNamed, ENCODINGS } from '../encodings';
import { Words } from '../feed';
import { DETAIL_VALUES } from '../filter/comparison';
import { LIMITS } from '../limits';
import { inCurrency } from '../money';
import {
  Count,
  MintAmount,
  PageLimit,
  Price,
  Reference,
  Sha256,
  ShortId,
  typed,
  TypedAccountName,
  TypedInstant,
  typedInstant,
  Version,
} from '../scalars';
import { sourceTypeNamed } from '../source-type';
import { topicList, TypedTopic } from '../topic';
import { BankPayment, Coin, FeeBasisPoints, TermsChanges } from '../trade';

export const TypedReference = z.string().trim().pipe(Reference);

export const Password = z
  .string()
  .max(LIMITS.passwordLength, `must be at most ${LIMITS.passwordLength} characters`);

export const LoginBody = z.strictObject({
  name: TypedAccountName,
  password: Password,
  label: Label.optional().describe('A name for the new key'),
  publicKey: PublicKey.optional().describe("The caller's own key, to be added in place of a token"),
  expiresAt: TypedInstant.optional(),
  cookieOnly: z.boolean().optional().describe('Leave the token out of the reply, for a web page'),
});
export type LoginBody = z.infer<typeof LoginBody>;

export const RegistrationBody = LoginBody.extend({
  password: Password.min(
    LIMITS.passwordMinLength,
    `must be at least ${LIMITS.passwordMinLength} characters`,
  ),
  role: OpenRole,
});
export type RegistrationBody = z.infer<typeof RegistrationBody>;

export const KeyBody = z.strictObject({
  label: Label,
  scopes: Scopes,
  expiresAt: TypedInstant.optional().describe('By default, when the calling key expires'),
  monthlyLimit: MonthlyLimit.optional(),
  publicKey: PublicKey.optional().describe("The caller's own key, to be added in place of a token"),
});

export const OrderBody = z.strictObject({
  asset: ShortId,
  licence: Licence,
  price: Price,
  reference: TypedReference.optional(),
  version: Version.optional().describe('Buy only if this is still the latest version'),
  termsHash: Sha256.optional().describe('Buy only on these terms'),
  earlierLicences: Count.optional().describe('Buy an exclusive only if at most this many stand'),
});

export const MintBody = z.strictObject({
  account: TypedAccountName,
  amount: MintAmount,
  reference: TypedReference.describe('The bank transaction. Each one mints once.'),
  payment: BankPayment.optional(),
});

const TypedCurrency = z
  .string()
  .trim()
  .toUpperCase()
  .refine(
    (code) => Intl.supportedValuesOf('currency').includes(code),
    'must be a code such as EUR',
  );

/** A comma before one or two last digits is a decimal mark. */
const TypedValue = z
  .string()
  .trim()
  .overwrite((value) => value.replace(/,(?=\d\d?$)/, '.'))
  .refine(
    (value) => !/^[1-9]\d{0,2}\.\d{3}$/.test(value),
    'must not have a mark for thousands, or three decimals',
  )
  .pipe(Coin.shape.value);

export const TypedCoin = z
  .strictObject({ currency: TypedCurrency, value: TypedValue.default('1') })
  .transform(({ currency, value }, context) => {
    const exact = inCurrency(value, currency);
    const message = `must be an amount that can be paid in ${currency}`;
    if (exact === undefined) context.addIssue({ code: 'custom', message, path: ['value'] });
    return { currency, value: exact ?? value };
  });

export const TopicBody = z.strictObject({ name: TypedTopic });
export const SettingsBody = z
  .strictObject({
    feeBasisPoints: FeeBasisPoints,
    terms: TermsChanges,
    coin: TypedCoin,
    basedOn: Count.describe(
      'The fee or the `termsVersion` that was read. If it has changed, this is refused.',
    ),
  })
  .partial()
  .refine(
    ({ basedOn, ...changes }) => Object.keys(changes).length === 1,
    'needs either feeBasisPoints or terms or coin',
  );
export const SignedRequestBody = z.strictObject({ request: z.string().describe('A compact JWS') });

export function manyAtOnce<T>(item: z.ZodType<T>): z.ZodArray<z.ZodType<T>> {
  const most = LIMITS.requestsAtOnce;
  return z.array(item).min(1, 'must not be empty').max(most, `must be at most ${most} at once`);
}

export const SignedBatchBody = z.strictObject({
  requests: manyAtOnce(SignedRequestBody.shape.request),
});

const OneOrMany = z.union([z.string(), z.array(z.string())], 'needs at least one value');
export const Topics = OneOrMany.transform(topicList).describe('Repeated or comma-separated');

/** Forms send a field that was left blank, which means the same as not sending it. */
export function formField<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  const tidy = (value: unknown): unknown =>
    typeof value === 'string' ? value.trim() || undefined : value;
  return z.preprocess(tidy, schema.optional()).optional();
}

const textField = AssetText.shape;

export const GpsChoice = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['remove', 'remove-signed', 'keep'], 'must be remove, remove-signed or keep'))
  .describe('`remove` refuses a file with Content Credentials, and `remove-signed` drops them');
export type GpsChoice = z.infer<typeof GpsChoice>;

const ENCODING_NAMES = Object.keys(ENCODINGS) as Encoding[];

export const TypedEncoding = z
  .string()
  .overwrite(encodingNamed)
  .pipe(z.enum(ENCODING_NAMES, `must be one of ${ENCODING_NAMES.join(', ')}`))
  .describe('Of text in the file that is not UTF-8, such as windows-1250');

export const TypedSourceType = z
  .string()
  .overwrite((name) => sourceTypeNamed(name) ?? name)
  .pipe(textField.digitalSourceType.unwrap());

/** The fields beside the file in `POST /v1/uploads`: how to read it, and what its preview carries. */
export const UploadFields = z.strictObject({
  kind: formField(AssetKind),
  gps: formField(GpsChoice),
  encoding: formField(TypedEncoding),
  creator: formField(textField.creator.unwrap()),
  credit: formField(textField.credit.unwrap()),
  copyright: formField(textField.copyright.unwrap()),
});
export type UploadFields = z.infer<typeof UploadFields>;

/** One value is split at commas; repeated values are taken as they are. */
const TextList = OneOrMany.transform((given) =>
  (typeof given === 'string' ? given.split(',') : given)
    .map((item) => item.trim())
    .filter((item) => item !== ''),
);

const detail = formField(textField.event.unwrap());

/** The fields beside the file in `POST /v1/assets`. */
export const PublishFields = UploadFields.extend({
  topics: Topics,
  editorial: formField(typed(Price)),
  commercial: formField(typed(Price)),
  exclusive: formField(typed(Price)),
  embargo: formField(TypedInstant),
  fileName: formField(FileName),
  title: formField(textField.title.unwrap()),
  caption: formField(textField.caption.unwrap()),
  keywords: formField(TextList.pipe(textField.keywords)),
  instructions: formField(textField.instructions.unwrap()),
  usageTerms: formField(textField.usageTerms.unwrap()),
  takenAt: formField(textField.takenAt.unwrap()),
  event: detail,
  location: detail,
  city: detail,
  state: detail,
  country: detail,
  people: formField(TextList.pipe(textField.people)),
  jobId: detail,
  digitalSourceType: formField(TypedSourceType),
});
export type PublishFields = z.infer<typeof PublishFields>;

const limit = typed(PageLimit).default(LIMITS.defaultPageItems);

/** A day alone means its start in UTC. */
export const DayOrInstant = z.preprocess(
  (value) =>
    typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value) ? `${value}T00:00:00Z` : value,
  typedInstant('a day, such as 2027-01-31'),
);
const period = {
  from: DayOrInstant.optional().describe('Inclusive'),
  to: DayOrInstant.optional().describe('Exclusive'),
};

export const assetFilter = {
  topic: Topics.optional(),
  q: Words.optional().describe(
    'Words and "quoted phrases" that must all appear. It takes OR, NOT, a leading - and brackets.',
  ),
  photographer: TypedAccountName.optional(),
};

export const NumberedPageQuery = z.strictObject({ limit, after: typed(Count).optional() });

export const PageQuery = z.strictObject({
  limit,
  after: z
    .string()
    .regex(/^[\w.:-]{0,80}$/, 'must be the cursor of an earlier page')
    .optional(),
});

export function partsOf(fields: string): z.ZodOptional<z.ZodString> {
  return Words.optional().describe(
    `Each word must be part of the ${fields}. A page may then be empty, and still have more.`,
  );
}

export const PeriodQuery = PageQuery.extend(period);
export const LicencesQuery = PeriodQuery.extend({
  q: partsOf("receipt's id, reference or photographer, or of the asset's id or present text"),
});

const CaptureTime = z.union(
  [z.iso.date(), z.iso.datetime({ local: true }), TypedInstant],
  'must be a day such as 2027-01-31, or a time such as 2027-01-31T18:00, with or without its zone',
);

export const AssetsQuery = NumberedPageQuery.extend({
  ...assetFilter,
  ...period,
  takenFrom: CaptureTime.optional().describe("Inclusive. With no zone, by the camera's clock"),
  takenTo: CaptureTime.optional().describe("Exclusive. With no zone, by the camera's clock"),
  maxPrice: typed(Price).optional().describe('At least one licence costs no more than this'),
  ...z.object(DETAIL_VALUES).partial().shape,
  killed: z.literal('include').optional().describe('With `photographer`: her killed assets too'),
});
export type AssetsQuery = z.infer<typeof AssetsQuery>;

export const EventsQuery = NumberedPageQuery.extend({ photographer: assetFilter.photographer });
export type EventsQuery = z.infer<typeof EventsQuery>;

export const VersionQuery = z.strictObject({ version: typed(Version).optional() });
export const PreviewQuery = VersionQuery.extend({
  size: z.enum(['preview', 'thumbnail']).default('preview'),
});

/** For a list that is short, and in the order of its names. */
export const NamesQuery = z.strictObject({
  limit: typed(PageLimit).default(LIMITS.pageItems),
  after: z.string().optional(),
});
