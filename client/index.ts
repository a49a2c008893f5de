export { ConfidentialError } from '../confidential/errors';
export { RefusalError } from '../protocol/refusals';
export { SetupError } from '../protocol/setup-error';
export { createToken } from './accounts';
export { Client } from './client';
export { DamagedDownloadError, OutcomeUnknownError, UnreachableError } from './errors';

export type { ConfidentialAsset } from '../confidential/asset';
export type { ConfidentialCode } from '../confidential/errors';
export type { Credential as SealedCredential } from '../confidential/sealed/letters';
export type { Account, Dependents, Key, Profile, Role, Scope } from '../protocol/account';
export type { Debt, Payout, PayoutRun, PayoutStatus, Reversal } from '../protocol/accounting';
export type { BankQuestion, BankReview, ReviewedPayment } from '../protocol/http/bank-files';
export type {
  Balances,
  BankDetails,
  BankStanding,
  PricedPayout,
  Report,
  RunPlan,
  StatementLine as StatementRow,
} from '../protocol/http/books';
export type { Coin, Money } from '../protocol/money';
export type { Asset, ContentCredentials, Licence } from '../protocol/asset';
export type { EditRight, Notice } from '../protocol/change';
export type { FeedEntry, FeedPage } from '../protocol/feed';
export type {
  Health,
  KeySpending,
  ListedMint,
  Me,
  Offers,
  Page,
  PublicAccount,
  Spending,
  Wallet,
} from '../protocol/http/replies';
export type { Ninjs } from '../protocol/ninjs';
export type { Acknowledgement, CountedSubscription, Subscription } from '../protocol/subscription';
export type { StoreCheckPage, StoreFinding } from '../protocol/http/store';
export type { Review, Takedown } from '../protocol/review';
export type { RefusalCode } from '../protocol/refusals';
export type {
  Mint,
  MintOrder,
  Receipt,
  Refund,
  Settings,
  Terms,
  TermsChanges,
} from '../protocol/trade';
export type { RoutingMode, SealedFeed } from '../protocol/sealed';
export type { ConfidentialListing } from './confidential/describe-file';
export type { LocalServer } from '../support/http-server';
export type { Corrected } from './correct';
export type { CameraLogin, CameraLogins, NewCameraLogin } from '../protocol/http/cameras';
export type { AssetChange } from '../protocol/http/desk-inputs';
export type { ChangeResult } from './many-changes';
export type * from './options';
export type { Filing, Published, Staged } from './publish';
export type { Sealed, SealedOptions } from './sealed';
export type { Membership, MembershipStatus, SealedReadOptions } from './sealed/membership';
export type { SealedEditRight } from './sealed/own-edits';
export type { OwnFeed, SealingOptions } from './sealed/own-feed';
export type { SealedMember } from './sealed/own-members';
export type { SealedPublication } from './sealed/own-publications';
export type { SealedEvent } from './sealed/reader';
export type { SearchResult } from './search-results';
export type { FileVerdict, LaterCorrection, PublishedFile } from './verify-file';
export type { FalseReceipt, GenuineReceipt, ReceiptVerdict } from './verify-receipt';
export type { Delivery } from './download';
