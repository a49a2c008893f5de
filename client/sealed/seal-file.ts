import { randomBytes } from 'node:crypto';
import type { ConfidentialAsset } from '../../confidential/asset';
import type { Publication } from '../../confidential/sealed/roster';
import { KEY_BYTES } from '../../confidential/secrets';
import { scoopId, type SealedPicture } from '../../protocol/scoop';
import { generateKey, seedOf } from '../../protocol/signing';
import { hashFile, lendChunks } from '../../support/file-chunks';
import { changedWhileRead } from '../confidential/bodies';
import type { DescribedFile } from '../confidential/describe-file';
import { previewOf } from '../confidential/preview';
import type { LocalCache } from './local-cache';

type Sealed = Omit<Publication, 'abstract'>;

const newSecret = (): Buffer => randomBytes(KEY_BYTES);

function salted(picture: string, look: string | undefined): SealedPicture {
  return { salt: newSecret().toString('hex'), picture, look };
}

/** A publication without a price: members get the file itself. */
export async function sealFile({ bodies }: LocalCache, file: DescribedFile): Promise<Sealed> {
  const { asset, facts, path } = file;
  const key = newSecret();
  const { body, sha256 } = await bodies.encrypt(key, asset, lendChunks(path));
  // A photo that cannot be decoded can still be sealed. It then has no look.
  const look = facts && (await previewOf(file).catch(() => undefined))?.look;
  const sealedPicture = salted(facts?.picture ?? sha256, look);
  return { asset, sha256, fileKey: key.toString('hex'), body, sealedPicture };
}

/**
 * Members get a preview and the original's key, and the market gets the encrypted original. So
 * neither has the picture until a licence brings the two together.
 */
export async function sealScoop(
  { bodies, originals }: LocalCache,
  file: DescribedFile,
  earlier: ConfidentialAsset | undefined,
): Promise<Sealed> {
  const [preview, sha256] = [await previewOf(file), await hashFile(file.path)];
  const sealedPicture = salted(file.facts?.picture ?? sha256, preview.look);
  let asset = {
    ...preview.asset,
    ...(earlier && { prices: earlier.prices, scoop: earlier.scoop }),
  };
  let forSale: Sealed['forSale'];
  if (!earlier) {
    const [orderKey, originalKey] = [generateKey(), newSecret()];
    const id = scoopId(asset.photographer, orderKey.publicKey);
    const whole = { ...file.asset, id, sealedPicture };
    const original = await originals.encrypt(originalKey, whole, lendChunks(file.path));
    if (original.sha256 !== sha256) throw changedWhileRead();
    const orderSeed = seedOf(orderKey).toString('hex');
    asset = { ...asset, id, scoop: { asset: id, orderSeed, fileKey: originalKey.toString('hex') } };
    forSale = original.body;
  }
  const key = newSecret();
  const { body } = await bodies.encrypt(key, asset, [preview.content]);
  return { asset, sha256, fileKey: key.toString('hex'), body, sealedPicture, forSale };
}
