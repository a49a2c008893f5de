import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import { PreviewQuery, VersionQuery } from '../../protocol/http/inputs';
import { RefusalError } from '../../protocol/refusals';
import { route } from '../http/route';
import { LostBlobError } from '../../store/object-store';
import { previewOf } from './previews';
import { assertCoverUsable, usableAsset } from './read-assets';
import { AssetParams } from './read-routes';
import { sendBlob } from './send-blob';

async function requireLicence(reader: MarketReader, asset: Asset, customer: string): Promise<void> {
  if (customer === asset.photographer) return;
  const held = await reader.confirmed(
    'trades',
    () => reader.query('trades', 'Held', { asset: asset.id, customer }),
    (licences) => licences.length > 0,
  );
  if (held.length > 0) return;
  throw new RefusalError(
    'licence_required',
    `${customer} holds no active licence for this asset. Buy one, then download it.`,
  );
}

/** RFC 6266, with an ASCII stand-in for clients such as curl that read only the plain name. */
function attachment(fileName: string): string {
  const plain = fileName.replace(/[^\w .,()+-]/g, '_');
  const encoded = encodeURIComponent(fileName).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`;
}

export const fileRoutes = [
  route({
    operationId: 'getPreview',
    method: 'get',
    path: '/v1/assets/:id/preview',
    summary: "A photo's watermarked preview or thumbnail",
    access: { scope: 'read' },
    params: AssetParams,
    query: PreviewQuery,
    reply: 'image/jpeg',
    async handle({ services, params, query, res }) {
      const asset = await usableAsset(services.reader, params.id, query.version);
      if (asset.cover !== null) await assertCoverUsable(services.reader, asset.cover);
      const jpeg = await previewOf(services, asset, query.size).catch(async (error: unknown) => {
        throw error instanceof LostBlobError
          ? await services.lostOriginals.refusalFor(error)
          : error;
      });
      res.type('image/jpeg').send(jpeg);
      return undefined;
    },
  }),

  route({
    operationId: 'downloadOriginal',
    method: 'get',
    path: '/v1/assets/:id/original',
    summary: 'The bytes as uploaded, for a licence holder or the photographer',
    description: '`Repr-Digest` has their SHA-256. A damaged copy cuts the reply short.',
    access: { scope: 'download' },
    params: AssetParams,
    query: VersionQuery,
    reply: 'application/octet-stream',
    async handle({ services: { reader, lostOriginals }, caller, params, query, req, res }) {
      const asset = await usableAsset(reader, params.id, query.version);
      await requireLicence(reader, asset, caller.account.name);
      const { stream } = await lostOriginals.open(asset);
      res.set({
        // The type comes from inspecting the bytes, never from the name that the uploader chose.
        'Content-Type': asset.format ? `image/${asset.format}` : 'application/octet-stream',
        'Content-Disposition': attachment(asset.fileName),
      });
      await sendBlob(req, res, asset, stream);
      return undefined;
    },
  }),
];
