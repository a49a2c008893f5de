import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type Readable } from 'node:stream';
import { versions } from '../../chaincode/photos/tables';
import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import { captionOf, type FileCaption, saysAnything, sidecarName } from '../../protocol/caption';
import { PreviewQuery, VersionQuery } from '../../protocol/http/inputs';
import { RefusalError } from '../../protocol/refusals';
import { hashFile } from '../../support/file-chunks';
import { maySee } from '../auth/caller';
import { type Call, route } from '../http/route';
import { LostBlobError } from '../../store/object-store';
import { boughtVersion, mayHaveFile } from './licensed-files';
import { previewOf } from './previews';
import { assertCoverUsable, requireAsset, usableAsset } from './read-assets';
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

type FileCall = Call<
  { scope: 'download' },
  { id: string },
  { version?: number | undefined },
  unknown
>;

async function licensedAsset({
  services: { reader },
  caller,
  params,
  query,
}: FileCall): Promise<Asset> {
  const asset = await usableAsset(reader, params.id, query.version);
  const { name } = caller.account;
  await requireLicence(reader, asset, name);
  if (query.version === undefined || (await mayHaveFile(reader, asset, name))) return asset;
  const detail = `The file of version ${asset.version} was replaced before ${name} bought a licence.`;
  throw new RefusalError('licence_required', detail);
}

/** By default the latest file, unless that no longer shows what the caller bought. */
async function deliveredAsset(call: FileCall): Promise<Asset> {
  const { reader } = call.services;
  const asset = await licensedAsset(call);
  if (call.query.version !== undefined) return asset;
  const bought = await boughtVersion(reader, asset, call.caller.account.name);
  return bought && !bought.isSimilar ? usableAsset(reader, asset.id, bought.version) : asset;
}

async function presentCaption(reader: MarketReader, id: string): Promise<FileCaption> {
  const latest = await requireAsset(reader, id);
  const refs = Array.from({ length: latest.version - 1 }, (_, past) => versions.at(id, past + 1));
  return captionOf(
    latest,
    (await reader.read(refs)).flatMap((version) => version ?? []),
  );
}

function sendAs(
  { req, res }: FileCall,
  asset: Asset,
  stream: Readable,
  content: { sha256: string; bytes: number } = asset,
): Promise<void> {
  res.set({
    // The type comes from inspecting the bytes, never from the name that the uploader chose.
    'Content-Type': asset.format ? `image/${asset.format}` : 'application/octet-stream',
    'Content-Disposition': attachment(asset.fileName),
  });
  return sendBlob(req, res, content, stream);
}

async function sendCaptioned(call: FileCall): Promise<void> {
  const { reader, lostOriginals, spool, decoders } = call.services;
  const asset = await deliveredAsset(call);
  const caption = await presentCaption(reader, asset.id);
  const linkSidecar = (): unknown =>
    call.res.links({ describedby: `/v1/assets/${asset.id}/sidecar?version=${asset.version}` });
  const blob = await lostOriginals.open(asset);
  if (asset.kind === 'file') {
    if (saysAnything(caption)) linkSidecar();
    return sendAs(call, asset, blob.stream);
  }
  await spool
    .withCopy(blob, async (path) => {
      const done = await decoders.run(call.caller.account.name, 'writeCaption', path, caption);
      if (done === 'sidecar') linkSidecar();
      const written = async (): Promise<{ sha256: string; bytes: number }> => ({
        sha256: await hashFile(path),
        bytes: (await stat(path)).size,
      });
      const content = done === 'written' ? await written() : asset;
      await sendAs(call, asset, createReadStream(path), content);
    })
    .catch(async (error: unknown) => {
      throw error instanceof LostBlobError ? await lostOriginals.refusalFor(error) : error;
    });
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
    async handle({ services, caller, params, query, res }) {
      const asset = await usableAsset(services.reader, params.id, query.version);
      const isOpen = query.version === undefined || asset.kind === 'file' || maySee(caller, []);
      if (!isOpen && !(await mayHaveFile(services.reader, asset, caller.account.name))) {
        throw new RefusalError('not_found', `The file of version ${asset.version} was replaced.`);
      }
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
    description:
      '`ETag` and `Repr-Digest` have their SHA-256, and one `Range` is answered. A damaged copy cuts the reply short.',
    access: { scope: 'download' },
    params: AssetParams,
    query: VersionQuery,
    reply: 'application/octet-stream',
    async handle(call) {
      const asset = await licensedAsset(call);
      await sendAs(call, asset, (await call.services.lostOriginals.open(asset)).stream);
      return undefined;
    },
  }),

  route({
    operationId: 'download',
    method: 'get',
    path: '/v1/assets/:id/download',
    summary: "The original with the asset's present text and embargo in its XMP and IPTC",
    description:
      'A file that cannot be changed comes as it is, with a `Link` to its sidecar. If the file has been replaced by something else, the default is the version that the caller bought. Otherwise as `/original`.',
    access: { scope: 'download' },
    params: AssetParams,
    query: VersionQuery,
    reply: 'application/octet-stream',
    handle: (call) => sendCaptioned(call).then(() => undefined),
  }),

  route({
    operationId: 'getSidecar',
    method: 'get',
    path: '/v1/assets/:id/sidecar',
    summary: "The asset's present text and embargo as an XMP sidecar",
    access: { scope: 'download' },
    params: AssetParams,
    query: VersionQuery,
    reply: 'application/rdf+xml',
    async handle(call) {
      const { reader, decoders } = call.services;
      const { id, fileName } = await licensedAsset(call);
      const caption = await presentCaption(reader, id);
      const xmp = await decoders.run(call.caller.account.name, 'sidecarFor', caption);
      call.res.set('Content-Disposition', attachment(sidecarName(fileName)));
      call.res.type('application/rdf+xml').send(xmp);
      return undefined;
    },
  }),
];
