import {
  CameraLoginBody,
  type CameraLogin,
  type CameraLogins,
  type NewCameraLogin,
} from '../protocol/http/cameras';
import { RefusalError, throwIfRefused } from '../protocol/refusals';
import { checkTopics } from '../protocol/topic';
import { addKey, createToken } from './accounts';
import { checked, type Connection, jsonPost } from './connection';
import { readReply } from './exchange';
import type { CameraGrant, WriteOptions } from './options';

const PATH = '/v1/camera-logins';

/** Usernames and passwords with which cameras and editing programs publish by SFTP. */
export class Cameras {
  constructor(private readonly connection: Connection) {}

  /**
   * Adds a key that can only publish, and hands that one to the gateway, to be kept under the
   * password. To repeat the call with a `requestId`, give the same `token` from `createToken`.
   */
  async add(
    grant: CameraGrant,
    options: WriteOptions & { token?: string } = {},
  ): Promise<NewCameraLogin> {
    const { connection } = this;
    const { token = createToken(connection.credential.account) } = options;
    const { label, topics } = checked(CameraLoginBody, grant, 'The camera login');
    // What the gateway would refuse must not leave a key behind.
    await this.list();
    const known = await connection.get<{ items: { name: string }[] }>('/v1/topics');
    throwIfRefused(
      checkTopics(
        topics,
        known.items.map(({ name }) => name),
      ),
    );
    await addKey(connection, { token, label, scopes: ['publish'] }, options);
    return connection.withProof({
      request: () => jsonPost(PATH, { ...grant, token }),
      read: readReply<NewCameraLogin>,
    });
  }

  /** Those that work, each with the files that were refused, and where cameras connect. */
  list(): Promise<CameraLogins> {
    return this.connection.get(PATH);
  }

  async revoke(username: string, options: WriteOptions = {}): Promise<CameraLogin> {
    const wanted = username.trim().toLowerCase();
    const camera = (await this.list()).items.find((one) => [one.username, one.id].includes(wanted));
    if (!camera)
      throw new RefusalError('unknown_key', 'No such camera login works. List them to see.');
    await this.connection.write('key.revoke', { key: camera.id }, options);
    return camera;
  }
}
