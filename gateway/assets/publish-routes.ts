import { ACTIONS } from '../../protocol/actions';
import { Asset, FileName } from '../../protocol/asset';
import { PublishFields, UploadFields } from '../../protocol/http/inputs';
import { askedPublication } from '../../protocol/http/publish-fields';
import { Upload } from '../../protocol/http/replies';
import { publishIntent } from '../../protocol/intents';
import { parse } from '../../protocol/parse';
import { throwIfRefused, unwrap } from '../../protocol/refusals';
import { permit } from '../auth/caller';
import { signAndCommit } from '../commit/sign-and-commit';
import { type Call, created, route } from '../http/route';
import { publishReply, vetTopics } from './read-assets';
import { receiveForm } from './receive-form';
import { acceptFile, inspectFile } from './uploads';

/** An id with an outcome can only be repeated or refused, so its file would be stored in vain. */
async function isAnswered({
  services: { reader },
  caller: { account, key },
  requestId: id,
  req,
}: Call<{ signs: 'asset.publish' }, unknown, unknown, unknown>): Promise<boolean> {
  if (req.get('Idempotency-Key') === undefined) return false;
  return (await reader.outcome('photos', { account: account.name, id, key: key.id })) !== undefined;
}

export const publishRoutes = [
  route({
    method: 'post',
    path: '/v1/assets',
    summary: 'Upload a file and publish it',
    access: { signs: 'asset.publish' },
    form: PublishFields,
    statuses: { 201: 'Published', 200: "The caller's own bytes again: the asset, unchanged" },
    reply: Asset.extend({ warnings: Upload.shape.warnings.optional() }),
    async handle(call) {
      const { services, caller, requestId } = call;
      // Checked here as well as on the ledger, so that only a photographer can fill the disk.
      permit(caller, ACTIONS['asset.publish']);
      const { asked, upload } = await services.spool.withFolder(async (folder) => {
        const { file, fileName, fields } = await receiveForm(call, folder, PublishFields);
        const asked = unwrap(askedPublication(fields, fileName));
        throwIfRefused(await vetTopics(services.reader, asked.topics));
        const upload = (await isAnswered(call))
          ? await inspectFile(file, fields)
          : await acceptFile(services, caller.account.name, file, fields);
        return { asked, upload };
      });

      const publishing = publishIntent(asked, upload);
      const outcome = await signAndCommit(services, caller.credential, publishing, requestId);
      const { status, body } = await publishReply(services.reader, unwrap(outcome));
      const { warnings } = upload;
      return { status, body: warnings.length > 0 ? { ...body, warnings } : body };
    },
  }),

  route({
    method: 'post',
    path: '/v1/uploads',
    summary: 'Upload a file for a signed asset.publish request to name',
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
];
