export { RefusalError } from '../../protocol/refusals';
export { Client } from './client';
export { DamagedDownloadError, OutcomeUnknownError, UnreachableError } from './errors';
export { createToken } from './token';

export type { Account, Key, Profile, Role, Scope } from '../../protocol/account';
export type { Asset, Licence } from '../../protocol/asset';
export type { FeedEntry, FeedPage } from '../../protocol/feed';
export type { Health, Me, Offers, PublicAccount, Wallet } from '../../protocol/http/replies';
export type { StoreCheckPage, StoreFinding } from '../../protocol/http/store';
export type { RefusalCode } from '../../protocol/refusals';
export type { Mint, MintOrder, Receipt, Settings, Terms } from '../../protocol/trade';
export type * from './options';
export type { Published } from './publish';
