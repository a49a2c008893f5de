import { toKey } from '../../chaincode/clients/tables';
import { isWorking, type Key } from '../../protocol/account';
import { ACTIONS } from '../../protocol/actions';
import { type Credential, readToken } from '../../protocol/credentials';
import {
  CameraLogin,
  CameraLoginBody,
  CameraLogins,
  CameraParams,
  NewCameraLogin,
} from '../../protocol/http/cameras';
import { intent } from '../../protocol/intents';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { vetTopics } from '../assets/read-assets';
import { type Caller, findCaller, isSigner, permit } from '../auth/caller';
import { type Call, created, ok, route } from '../http/route';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import { camerasOf, describeCamera, forgetCamera, isCameraScoped, saveCamera } from './logins';

const access = { scope: 'keys', roles: ['photographer'] } as const;

interface CameraKey {
  key: Key;
  /** Absent in a repeat, since the first attempt's secret was stored only under its password. */
  credential?: Credential;
}

async function addCameraKey({
  caller,
  ...call
}: Call<typeof access, unknown, unknown, CameraLoginBody>): Promise<CameraKey> {
  if (!isSigner(caller)) {
    const detail =
      'A proof cannot add a key. Add one with only the scope publish, and send its token.';
    throw new RefusalError('signature_required', detail);
  }
  const made = generateKey();
  const input = { publicKey: made.publicKey, label: call.body.label, expiresAt: null };
  const adding = intent('key.add', { ...input, scopes: ['publish'] }, call.body);
  const { body: key } = await perform({ ...call, caller }, adding);
  const credential = { account: caller.account.name, key: made };
  return key.id === made.id ? { key, credential } : { key };
}

async function givenCameraKey(
  { reader }: Services,
  caller: Caller,
  token: string,
): Promise<CameraKey> {
  const credential = unwrap(readToken(token));
  const { name } = caller.account;
  const { key } = (await findCaller(reader, name, credential.key.id)) ?? {};
  const isFit = key?.publicKey === credential.key.publicKey && key.grantedBy === caller.key.id;
  if (isFit && isCameraScoped(key) && isWorking(key, new Date().toISOString())) {
    return { key: toKey(key), credential: { ...credential, account: name } };
  }
  const detail = 'token must be one that the calling key has added, with only the scope publish.';
  throw new RefusalError('invalid_input', detail);
}

export const cameraRoutes = [
  route({
    operationId: 'addCameraLogin',
    method: 'post',
    path: '/v1/camera-logins',
    summary: 'Make a username and password with which a camera publishes by SFTP',
    description:
      'It adds a key, so the calling key needs `publish` as well, and the login ends when that ' +
      'key expires or is revoked. A repeat has `password: null`: revoke that, and make another.',
    access,
    isIdempotent: true,
    body: CameraLoginBody,
    statuses: { 201: 'The login, and its password' },
    reply: NewCameraLogin,
    async handle(call) {
      const { services, caller } = call;
      const { token, label, ...settings } = call.body;
      permit(caller, ACTIONS['asset.publish']);
      throwIfRefused(await vetTopics(services.reader, settings.topics));
      // Its password takes as long to hash as a login's.
      services.rateLimits.count('password', call.req.ip ?? '');
      const sftp = services.sftpAddress?.() ?? null;
      const { key, credential } = await (token === undefined
        ? addCameraKey(call)
        : givenCameraKey(services, caller, token));
      const password = credential
        ? await saveCamera(services.store, { credential, settings })
        : null;
      return created({ ...describeCamera(key, settings, []), password, sftp });
    },
  }),

  route({
    operationId: 'listCameraLogins',
    method: 'get',
    path: '/v1/camera-logins',
    summary: "The caller's camera logins, each with the files that were refused",
    access,
    reply: CameraLogins,
    async handle({ services, caller }) {
      const items = await camerasOf(services, caller.account.name);
      const sftp = services.sftpAddress?.() ?? null;
      return ok({ items, cursor: '', more: false, sftp });
    },
  }),

  route({
    operationId: 'revokeCameraLogin',
    method: 'delete',
    path: '/v1/camera-logins/:id',
    summary: 'End a camera login on every gateway, by revoking its key',
    access: { signs: 'key.revoke' },
    params: CameraParams,
    reply: CameraLogin,
    async handle(call) {
      const { services, caller, params } = call;
      permit(caller, { needs: 'keys', roles: access.roles });
      const cameras = await camerasOf(services, caller.account.name);
      const camera = cameras.find(({ id, username }) => [id, username].includes(params.id));
      if (!camera)
        throw new RefusalError('unknown_key', 'No such camera login works. List them to see.');
      await perform(call, intent('key.revoke', { key: camera.id }));
      await forgetCamera(services.store, caller.account.name, camera.id);
      return ok(camera);
    },
  }),
];
