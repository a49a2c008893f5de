import { z } from 'zod';
import { FEE_ACCOUNT, PublicKey } from '../account';
import { MintId, PayoutAmount, PayoutStatus } from '../accounting';
import { AssetTopics, FileFacts } from '../asset';
import { AssetChanges, BasedOn, Caption, Reason } from '../change';
import { NamePart, ShortId, typed, TypedAccountName, TypedInstant, Version } from '../scalars';
import { canonical } from '../text';
import { topicList } from '../topic';
import {
  formField,
  manyAtOnce,
  NumberedPageQuery,
  PageQuery,
  partsOf,
  Password,
  PeriodQuery,
  PublishFields,
  RegistrationBody,
  TypedReference,
} from './inputs';

const TypedReason = z.string().trim().pipe(Reason);

/** `PATCH /v1/assets/:id` as JSON. */
export const CorrectionBody = AssetChanges.extend({
  topics: z.array(z.string()).transform(topicList).pipe(AssetTopics).optional(),
  embargo: TypedInstant.nullable().optional(),
  reason: TypedReason.optional(),
  basedOn: BasedOn,
});
export type CorrectionBody = z.infer<typeof CorrectionBody>;

export const StoredCorrectionBody = CorrectionBody.extend({
  file: FileFacts.optional().describe('An upload that replaces the file'),
});

/** `PATCH /v1/assets/:id` as a form with a new file. */
export const CorrectionFields = PublishFields.omit({ kind: true, encoding: true })
  .partial({ topics: true })
  .extend({ basedOn: formField(typed(Version)), reason: formField(Reason) });
export type CorrectionFields = z.infer<typeof CorrectionFields>;

export const WithdrawalBody = z.strictObject({ reason: TypedReason.optional() }).default({});
export const ReasonBody = z.strictObject({ reason: TypedReason });

export const AssetChange = z.discriminatedUnion(
  'action',
  [
    CorrectionBody.extend({ action: z.literal('correct'), asset: ShortId }),
    WithdrawalBody.unwrap().extend({ action: z.literal('withdraw'), asset: ShortId }),
    ReasonBody.extend({ action: z.literal('kill'), asset: ShortId }),
  ],
  'must be correct, withdraw or kill',
);
export type AssetChange = z.infer<typeof AssetChange>;
export const ManyChangesBody = z.strictObject({ changes: manyAtOnce(AssetChange) });

export const ReleaseBody = z.strictObject({ account: TypedAccountName });
export const RetractionBody = ReasonBody.extend({
  kill: z.boolean().default(false).describe('Take them down, and not only off sale'),
  after: ShortId.optional().describe('The cursor of the part before'),
});
export const ReviewParams = z.object({ id: typed(Version) });
export const ReviewsQuery = NumberedPageQuery.extend({
  status: z.enum(['open', 'all']).default('all'),
});
export const VerdictBody = z.strictObject({ allow: z.boolean(), reason: TypedReason.optional() });

export const EditRequestBody = z.strictObject({ asset: ShortId, note: TypedReason.optional() });
export const EditAnswerBody = z.strictObject({ grant: z.boolean() });
export const ProposalBody = z.strictObject({
  caption: z.string().trim().pipe(Caption),
  note: TypedReason.optional(),
});
export const DecisionBody = z.strictObject({
  proposal: Version,
  approve: z.boolean(),
  basedOn: BasedOn,
});

const account = TypedAccountName.optional().describe('For admins: another account');

export const StatementQuery = PeriodQuery.extend({
  account,
  format: z.enum(['json', 'csv']).optional().describe('As `Accept: text/csv`, which is unpaged'),
});

export const ReportQuery = PeriodQuery.pick({ from: true, to: true });
export const AccountQuery = z.strictObject({ account });
export const BalancesQuery = ReportQuery.extend({ account });

export const Month = z
  .string()
  .regex(/^2\d{3}-(0[1-9]|1[0-2])$/, 'must be a month such as 2027-01');
export const SpendingQuery = z.strictObject({
  month: Month.optional().describe('In UTC; by default the present one'),
});

export const PayoutBody = z.strictObject({
  amount: PayoutAmount,
  account: TypedAccountName.optional().describe(`For admins: \`${FEE_ACCOUNT}\`, to pay out fees`),
});
export const SettlementBody = z.strictObject({
  status: z.enum(['paid', 'rejected']),
  reference: TypedReference.optional().describe('Never bank details: the ledger keeps it for ever'),
});
export const PayoutsQuery = PageQuery.extend({
  account,
  status: PayoutStatus.optional(),
  q: partsOf('id, account, amount or reference'),
});

export const DebtsQuery = PageQuery.extend({ after: z.string().max(200).optional() });

export const MintParams = z.object({ id: MintId });
export const MintsQuery = NumberedPageQuery.extend({
  reference: TypedReference.optional().describe('Only the latest mint that carries it'),
  q: partsOf('id, account or reference'),
});

export const AccountsQuery = PageQuery.extend({
  after: NamePart.optional(),
  prefix: z.string().overwrite(canonical).pipe(NamePart).optional().describe('How the names begin'),
});

export const PasswordBody = z.strictObject({
  password: RegistrationBody.shape.password,
  currentPassword: Password.optional().describe('Needed if the account has a password'),
});
export type PasswordBody = z.infer<typeof PasswordBody>;
export const StatusBody = z
  .strictObject({ status: z.enum(['active', 'suspended']), verified: z.boolean() })
  .partial()
  .refine((body) => Object.keys(body).length === 1, 'needs either status or verified');
export const InvitationBody = RegistrationBody.pick({ name: true, role: true, publicKey: true });
export const ResetBody = z
  .strictObject({ publicKey: PublicKey.optional().describe('Without it, a token is made') })
  .default({});
