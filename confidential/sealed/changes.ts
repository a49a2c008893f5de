/**
 * What a publisher decides. Each entry carries its changes in a memo that only she can read, so
 * one write commits both a decision and its letters, and any of her devices can catch up.
 */
import { NO_DETAILS } from '../../protocol/asset';
import type { EditState } from '../../protocol/edit-rules';
import { KIB } from '../../protocol/limits';
import { type SealedPicture } from '../../protocol/scoop';
import { type BlobRef, type SealingKeys } from '../../protocol/sealed';
import type { ConfidentialAsset } from '../asset';
import { paddedJson } from '../bytes';
import { damaged } from '../errors';
import type { Identity } from '../identity';
import { decryptOnce, deriveKey, encryptOnce } from '../secrets';
import type { Credential } from './letters';
import type { StretchKeys } from './wraps';

export type MemberStatus = 'granted' | 'declined' | 'revoked' | 'key_changed';

export interface MemberState {
  member: string;
  keys: SealingKeys;
  status: MemberStatus;
  credential: Credential | null;
}

export interface Keyed {
  type: 'keyed';
  member: string;
  stretch: (StretchKeys & { filterKey: string }) | null;
}

export interface Published {
  type: 'published';
  asset: ConfidentialAsset;
  /** Of the file in the clear. */
  sha256: string;
  fileKey: string;
  /** What the entry's commitment on the ledger is to. Only a first version has one. */
  sealedPicture?: SealedPicture | undefined;
  /** A scoop's encrypted original, which is put on sale when this entry is sent. */
  forSale?: BlobRef | undefined;
}

export type Change =
  | ({ type: 'standing' } & MemberState)
  | Keyed
  | Published
  | { type: 'edit'; asset: string; member: string; edit: EditState }
  /** These letters to the publisher have been dealt with. */
  | { type: 'heard'; letters: string[] };

function memoKey(publisher: Identity, nonce: Buffer): Buffer {
  return deriveKey(publisher.seed, 'sealed memo', nonce);
}

export function writeMemo(publisher: Identity, nonce: Buffer, changes: Change[]): Buffer {
  return encryptOnce(memoKey(publisher, nonce), paddedJson(changes, 2 * KIB));
}

export function readMemo(
  publisher: Identity,
  { nonce, memo }: { nonce: Buffer; memo: Buffer },
): Change[] {
  const json = decryptOnce(memoKey(publisher, nonce), memo);
  if (!json) throw damaged('The entry', 'its memo does not open with these keys');
  // An asset of format 1 has no details.
  return (JSON.parse(json.toString()) as Change[]).map((change) =>
    change.type === 'published' ? { ...change, asset: { ...NO_DETAILS, ...change.asset } } : change,
  );
}
