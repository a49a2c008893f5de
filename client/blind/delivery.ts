/** Opens one publication that has come to a mailbox. */
import type { ConfidentialAsset } from '../../confidential/asset';
import type { Header } from '../../confidential/blind/header';
import type { MailboxLetter } from '../../confidential/blind/letters';
import { unlock } from '../../confidential/blind/lock';
import { ConfidentialError, damaged } from '../../confidential/errors';
import { Candidate, parseFilter } from '../../protocol/filter';
import { unwrap } from '../../protocol/refusals';
import { type SavedFile, saveDecrypted } from '../confidential/save-file';

export type Delivery =
  | ({ type: 'publication'; epoch: number } & SavedFile)
  /** Its publisher signed it so, and fetching it again would not help. */
  | { type: 'refused'; publisher: string; detail: string };

const titleOf = ({ publisher }: Header): string => `The publication by ${publisher.name}`;

/** A publisher's mistake must not stop a mailbox that all publishers share. */
export function refusedDelivery(header: Header, fault: string | ConfidentialError): Delivery {
  const { message } = typeof fault === 'string' ? damaged(titleOf(header), fault) : fault;
  return { type: 'refused', publisher: header.publisher.name, detail: message };
}

export async function openDelivery(
  header: Header,
  { key, filter }: NonNullable<MailboxLetter['grant']>,
  bodyPath: string,
  destination: { folder: string; prefix: string },
): Promise<Delivery> {
  const what = titleOf(header);
  function vet(asset: ConfidentialAsset): void {
    const fault = faultIn(asset, header, filter);
    if (fault !== undefined) throw damaged(what, fault);
  }
  try {
    const fileKey = await unlock(key, header, what);
    if (!fileKey) return refusedDelivery(header, "this mailbox's key does not open it");
    const saved = await saveDecrypted(bodyPath, fileKey, { ...destination, what, vet });
    return { type: 'publication', epoch: header.epoch, ...saved };
  } catch (error) {
    if (error instanceof ConfidentialError) return refusedDelivery(header, error);
    throw error;
  }
}

function faultIn(asset: ConfidentialAsset, header: Header, filter: string): string | undefined {
  if (asset.photographer !== header.publisher.name) return 'it names another photographer';
  if (asset.id !== header.id || asset.version !== 1 || (asset.editedBy ?? asset.reason) !== null) {
    return 'it poses as a version of another publication';
  }
  const isMatch = new Candidate(asset).matches(unwrap(parseFilter(filter)));
  return isMatch ? undefined : "its text does not match this mailbox's filter";
}
