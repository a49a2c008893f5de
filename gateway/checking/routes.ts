import { z } from 'zod';
import { accounts, keys, revokedAt } from '../../chaincode/clients/tables';
import { files, pictures } from '../../chaincode/photos/tables';
import { sha256Hex } from '../../protocol/hashing';
import {
  FileOrigin,
  PictureFiles,
  ReceiptCheckBody,
  ReceiptEvidence,
} from '../../protocol/http/checking';
import { RefusalError } from '../../protocol/refusals';
import { Sha256 } from '../../protocol/scalars';
import { showAsset } from '../assets/read-assets';
import { ok, route } from '../http/route';

export const checkingRoutes = [
  route({
    operationId: 'getFileOrigin',
    method: 'get',
    path: '/v1/files/:sha256/origin',
    summary: 'Which version of which asset published these bytes, even if an admin has killed it',
    access: { scope: 'read' },
    params: z.strictObject({ sha256: Sha256 }),
    reply: FileOrigin,
    async handle({ services: { reader }, params }) {
      await reader.catchUp('photos');
      const record = await reader.get(files.at(params.sha256));
      if (!record) throw new RefusalError('not_found', 'Nobody has published these bytes.');
      const takedowns = await reader.query('photos', 'Takedowns', params);
      return ok({
        version: record.version,
        asset: await showAsset(reader, record.asset),
        takedowns,
      });
    },
  }),

  route({
    operationId: 'findPicture',
    method: 'get',
    path: '/v1/pictures/:sha256',
    summary: 'The published files whose image data has this hash',
    description:
      "For a JPEG it is the SHA-256 of its scans, each from its SOS marker to the next segment's " +
      "marker. For other files it is ExifTool's ImageDataHash or, where that has none, the " +
      "SHA-256 of a TIFF's strips.",
    access: { scope: 'read' },
    params: z.strictObject({ sha256: Sha256 }),
    reply: PictureFiles,
    async handle({ services: { reader }, params: { sha256 } }) {
      await reader.catchUp('photos');
      const takedowns = await reader.query('photos', 'Takedowns', { sha256, picture: sha256 });
      return ok({ files: (await reader.get(pictures.at(sha256)))?.files ?? [], takedowns });
    },
  }),

  route({
    operationId: 'checkReceipt',
    method: 'post',
    path: '/v1/licences/check',
    summary: 'A receipt as it now stands, for anybody who has been given it',
    access: { scope: 'read' },
    body: ReceiptCheckBody,
    reply: ReceiptEvidence,
    async handle({ services: { reader }, body: { id, request } }) {
      await Promise.all([reader.catchUp('trades'), reader.catchUp('clients')]);
      const receipt = await reader.query('trades', 'Receipt', { id });
      // Ids turn up in statements and logs, but nobody can guess a signature. Hashes are compared
      // so that the time taken does not tell how much of one was right.
      if (!receipt || sha256Hex(receipt.request) !== sha256Hex(request)) {
        throw new RefusalError(
          'not_found',
          'The ledger has no such receipt with this signed order.',
        );
      }
      const { customer } = receipt;
      const [[account, key], asset] = await Promise.all([
        reader.read([accounts.at(customer), keys.at(customer, receipt.key)]),
        showAsset(reader, receipt.asset),
      ]);
      if (!account || !key) {
        throw new RefusalError('unknown_key', `The key that signed was never ${customer}'s.`);
      }
      const signer = { publicKey: key.publicKey, revokedAt: revokedAt(key, account) };
      return ok({ receipt, key: signer, asset });
    },
  }),
];
