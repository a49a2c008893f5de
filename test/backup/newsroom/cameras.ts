import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { Client } from 'ssh2';
import type { Json, Market } from '../../support/http';
import { type Part, scene, send } from './part';

/** As a camera that knows the host key from when its login was made. */
async function transfer(market: Market, { token, login }: Json, name: string, content: Buffer) {
  const { port } = (await market.read({ token }, '/v1/camera-logins')).sftp;
  const { username, password, sftp } = login;
  const hostVerifier = (key: Buffer) =>
    `${sftp.fingerprint}=` === `SHA256:${createHash('sha256').update(key).digest('base64')}`;
  const client = new Client();
  try {
    await once(
      client.connect({ host: '127.0.0.1', port, username, password, hostVerifier }),
      'ready',
    );
    const channel = await promisify(client.sftp.bind(client))();
    await promisify(channel.writeFile.bind(channel))(name, content);
  } finally {
    client.on('error', () => undefined).destroy();
  }
}

/** A camera's login, a file of its that was refused, and the market's SFTP host key. */
export const cameras: Part = {
  async fill({ market }, watch) {
    const eva = await market.register('photographer', 'eva');
    const settings = { label: 'Z9', topics: ['sport'], prices: { editorial: 40 }, event: 'Final' };
    const login = await send(market, eva, 'POST', 'camera-logins', settings);
    const kept = { token: eva.token, login };
    await expect(transfer(market, kept, 'torn.jpg', Buffer.from('No picture'))).rejects.toThrow();
    watch(eva, 'camera-logins', 'keys');
    return kept;
  },

  async use({ market }, kept) {
    await transfer(market, kept, 'goal.jpg', await scene('camera'));
    expect((await market.read(kept, '/v1/assets?photographer=eva')).items).toMatchObject([
      { fileName: 'goal.jpg', event: 'Final', prices: { editorial: 40 } },
    ]);
  },
};
