import { z } from 'zod';
import { copies, files, takedowns } from '../../chaincode/photos/tables';
import { ACTIONS } from '../../protocol/actions';
import { FileFacts, FileName, NO_TEXT } from '../../protocol/asset';
import { PublishFields, UploadFields } from '../../protocol/http/inputs';
import { PublicationBody } from '../../protocol/http/publication-body';
import { askedPublication } from '../../protocol/http/publish-fields';
import { FiledAsset, PublishedFile, Sidecar, Upload } from '../../protocol/http/replies';
import { publishIntent } from '../../protocol/intents';
import { LIMITS, MIB } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { Sha256 } from '../../protocol/scalars';
import { permit } from '../auth/caller';
import { created, ok, route } from '../http/route';
import { isAnswered, perform } from '../requests/perform';
import { withWarnings } from '../rights/filed';
import { COVER_NEEDS_FILE } from './claims';
import { showAsset, vetTopics } from './read-assets';
import { receiveForm } from './receive-form';
import { acceptCover, acceptFile, inspectFile } from './uploads';

const CoverPart = z.string().meta({
  format: 'binary',
  description: 'For kind `file`: a picture from which its previews are made',
});
const NoFields = z.strictObject({});
const CoverFields = UploadFields.omit({ kind: true, gps: true, encoding: true });

export const publishRoutes = [
  route({
    operationId: 'publish',
    method: 'post',
    path: '/v1/assets',
    summary: 'Publish a file that is sent as a form, or a stored upload that JSON names',
    description:
      "A form's text wins over the file's, and its file loses any GPS position unless `gps` is " +
      '`keep`. JSON publishes only the text that it gives, so pass ' +
      "on what you keep of the upload's `text`. Bytes that this account has not uploaded are " +
      'refused as `upload_required`.',
    access: { signs: 'asset.publish' },
    body: PublicationBody.optional(),
    form: PublishFields.extend({ cover: CoverPart.optional() }),
    statuses: {
      201: 'Published, or `held` for an admin as a look-alike',
      200: "The caller's own picture again: that asset, with any changed text as a correction",
    },
    reply: FiledAsset,
    async handle(call) {
      const { services, caller } = call;
      // Checked here as well as on the ledger, so that only a photographer can fill the disk.
      permit(caller, ACTIONS['asset.publish']);
      if (call.body) {
        const { file, ...asked } = call.body;
        return perform(call, publishIntent(asked, { file, text: NO_TEXT }));
      }
      const { asked, upload } = await services.spool.withFolder(async (folder) => {
        const form = await receiveForm(call, folder, PublishFields, { takesCover: true });
        const { file, fileName, cover } = form;
        const fields = { ...form.fields, gps: form.fields.gps ?? 'remove' };
        const asked = unwrap(askedPublication(fields, fileName));
        if (cover && fields.kind !== 'file')
          throw new RefusalError('invalid_input', COVER_NEEDS_FILE);
        if (cover) asked.cover = cover.sha256;
        throwIfRefused(await vetTopics(services.reader, asked.topics));
        const { name } = caller.account;
        if (await isAnswered(call)) {
          return { asked, upload: await inspectFile(services, name, file, fields) };
        }
        // The cover is the likelier to be refused, and the file would then be stored in vain.
        if (cover) await acceptCover(services, name, cover, fields);
        return { asked, upload: await acceptFile(services, name, file, fields) };
      });

      const { status, body } = await perform(call, publishIntent(asked, upload));
      return { status, body: withWarnings(body, upload.warnings) };
    },
  }),

  route({
    operationId: 'upload',
    method: 'post',
    path: '/v1/uploads',
    summary: 'Upload a file for POST /v1/assets or a signed asset.publish request to name',
    description:
      'Its bytes are changed only if `gps` asks for that. ' +
      "It is removed if it is not published within 7 days. Past the account's quota, any upload" +
      ' gets `limit_reached` with `limitBytes` and `usedBytes`.',
    access: { scope: 'publish' },
    form: UploadFields,
    statuses: { 201: 'Stored, and not yet published' },
    reply: Upload,
    handle(call) {
      const { services, caller } = call;
      permit(caller, ACTIONS['asset.publish']);
      return services.spool.withFolder(async (folder) => {
        const { file, fields, ...form } = await receiveForm(call, folder, UploadFields);
        const fileName = unwrap(parse(FileName, form.fileName, "The file's name"));
        const accepted = await acceptFile(services, caller.account.name, file, fields);
        return created({ ...accepted, fileName });
      });
    },
  }),

  route({
    operationId: 'uploadCover',
    method: 'post',
    path: '/v1/covers',
    summary: 'Upload a picture for signed requests to name as the cover of a file',
    access: { scope: 'publish' },
    form: CoverFields,
    statuses: { 201: 'Stored' },
    reply: z.object({ file: FileFacts }),
    handle(call) {
      const { services, caller } = call;
      permit(caller, ACTIONS['asset.publish']);
      return services.spool.withFolder(async (folder) => {
        const { file, fields } = await receiveForm(call, folder, CoverFields);
        return created({ file: await acceptCover(services, caller.account.name, file, fields) });
      });
    },
  }),

  route({
    operationId: 'readSidecar',
    method: 'post',
    path: '/v1/sidecars',
    summary: 'The text of an XMP sidecar, to publish its picture with. Nothing is stored.',
    access: { scope: 'publish' },
    form: NoFields,
    reply: Sidecar,
    handle(call) {
      permit(call.caller, ACTIONS['asset.publish']);
      return call.services.spool.withFolder(async (folder) => {
        const { file } = await receiveForm(call, folder, NoFields);
        if (file.bytes > LIMITS.sidecarBytes) {
          const most = `${LIMITS.sidecarBytes / MIB} MiB`;
          throw new RefusalError('too_large', `A sidecar may take at most ${most}.`);
        }
        const sidecar = await call.services.decoders.run(
          call.caller.account.name,
          'readSidecar',
          file.path,
        );
        if (sidecar) return ok(sidecar);
        throw new RefusalError('invalid_input', 'The sidecar cannot be read as XMP.');
      });
    },
  }),

  route({
    operationId: 'findFile',
    method: 'get',
    path: '/v1/files/:sha256',
    summary: 'The asset that published these bytes, as it is now. Needs `read` or `publish`.',
    access: { scope: null },
    params: z.strictObject({ sha256: Sha256 }),
    reply: PublishedFile,
    async handle({ services: { reader }, caller, params }) {
      // A key that may only publish must still be able to ask what it need not send.
      if (!caller.key.scopes.includes('publish')) permit(caller, { needs: 'read' });
      await reader.catchUp('photos');
      const [record, copy] = await reader.read([files.at(params.sha256), copies.at(params.sha256)]);
      for (const id of [record?.asset ?? [], copy ?? []].flat()) {
        if (await reader.get(takedowns.at(id))) continue;
        const isLost = id === record?.asset && record.lost;
        return ok({ ...(await showAsset(reader, id)), ...(isLost && { lost: true }) });
      }
      throw new RefusalError('not_found', 'Nobody has published a file with this hash.');
    },
  }),
];
