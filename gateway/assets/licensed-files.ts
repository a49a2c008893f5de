import { files, versions } from '../../chaincode/photos/tables';
import { type Holding, holdings, receipts } from '../../chaincode/trades/tables';
import { type MarketReader } from '../../network/market';
import { type Asset, Licence } from '../../protocol/asset';
import { areSimilar } from '../../protocol/findings';
import type { Offers } from '../../protocol/http/replies';
import { requireAsset } from './read-assets';

// Which of an asset's files a customer may have, once one has been replaced.

async function holdingsOf(
  reader: MarketReader,
  asset: string,
  customer: string,
): Promise<Holding[]> {
  await reader.catchUp('trades');
  const held = await reader.read(Licence.options.map((one) => holdings.at(asset, customer, one)));
  return held.filter((holding) => holding !== undefined);
}

/** A file that was replaced stays only for its photographer, and for those who had licensed it. */
export async function mayHaveFile(
  reader: MarketReader,
  { id, version, sha256, photographer }: Asset,
  account: string,
): Promise<boolean> {
  if (account === photographer || (await requireAsset(reader, id)).sha256 === sha256) return true;
  const held = await holdingsOf(reader, id, account);
  if (held.some(({ since }) => since <= version)) return true;
  const first = await reader.read(held.map(({ since }) => versions.at(id, since)));
  return first.some((licensed) => licensed?.sha256 === sha256);
}

/** The version of her latest purchase, if the asset has had another file since. */
export async function boughtVersion(
  reader: MarketReader,
  latest: Asset,
  customer: string,
): Promise<Offers['bought']> {
  if (latest.version === 1) return null;
  const held = await holdingsOf(reader, latest.id, customer);
  const all = await reader.read(held.map(({ receipt }) => receipts.at(receipt)));
  const [last] = all.filter((one) => one !== undefined).sort((a, b) => b.version - a.version);
  if (!last || last.sha256 === latest.sha256) return null;
  const [then = {}, now = {}] = await reader.read([files.at(last.sha256), files.at(latest.sha256)]);
  return { version: last.version, isSimilar: areSimilar(then, now) };
}
