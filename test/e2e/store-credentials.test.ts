import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AssumeRoleProvider } from 'minio/dist/main/AssumeRoleProvider';
import { fewAttempts, retry } from '../../support/retry';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { runCli, startServe } from '../support/serve';
import { bucketPlace } from '../support/store-places';

describeMinio('A gateway on S3 with temporary credentials', () => {
  let dir: string;
  let minio: Minio;
  let session: { accessKey: string; secretKey: string; sessionToken?: string };
  let mock: Server;
  let mockUrl: string;

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'hps-credentials-'));
    minio = await startMinio();
    const { accessKey, secretKey, port } = minio;
    const stsEndpoint = `http://127.0.0.1:${port}`;
    // MinIO's token service is ready a little later than its buckets.
    session = await retry(
      () => new AssumeRoleProvider({ stsEndpoint, accessKey, secretKey }).getCredentials(),
      fewAttempts(20, 100),
    );

    // Answers as a container's agent does.
    mock = createServer((_req, res) =>
      res.end(
        JSON.stringify({
          AccessKeyId: session.accessKey,
          SecretAccessKey: session.secretKey,
          Token: session.sessionToken,
          Expiration: new Date(Date.now() + 3_600_000).toISOString(),
        }),
      ),
    );
    await once(mock.listen(0, '127.0.0.1'), 'listening');
    mockUrl = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  });
  afterAll(async () => {
    mock?.close();
    await minio?.remove();
    rmSync(dir, { recursive: true });
  });

  /** None of the developer's own credentials or roles may be found. */
  const only = (settings: Record<string, string>) => ({
    ...Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (name.startsWith('AWS_') ? [[name, '']] : [])),
    ),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: join(dir, 'none'),
    AWS_SHARED_CREDENTIALS_FILE: join(dir, 'none'),
    ...settings,
  });
  const withoutCredentials = (location: string) => location.replace(/^.*@/, 'http://');

  test.each<[string, () => Record<string, string>]>([
    [
      'a session token',
      () => ({
        AWS_ACCESS_KEY_ID: session.accessKey,
        AWS_SECRET_ACCESS_KEY: session.secretKey,
        AWS_SESSION_TOKEN: session.sessionToken!,
      }),
    ],
    [
      'a profile',
      () => {
        const keys = `aws_access_key_id=${minio.accessKey}\naws_secret_access_key=${minio.secretKey}`;
        writeFileSync(join(dir, 'credentials'), `[market]\n${keys}\n`);
        return { AWS_SHARED_CREDENTIALS_FILE: join(dir, 'credentials'), AWS_PROFILE: 'market' };
      },
    ],
    ["a container's role", () => ({ AWS_CONTAINER_CREDENTIALS_FULL_URI: mockUrl })],
  ])('takes %s', async (_source, settings) => {
    const bucket = bucketPlace(minio);
    const args = ['--store', withoutCredentials(bucket.location)];

    const serve = await startServe({ args, env: only(settings()) });
    await serve.stop();

    expect(await bucket.keys('store-format')).toHaveLength(1);
    expect(serve.stdout() + serve.stderr()).not.toMatch(/Warning|sessionToken/);
  });

  test('says so if it finds none', async () => {
    const store = withoutCredentials(bucketPlace(minio).location);
    const args = ['serve', '--port', '0', '--data', join(dir, 'data'), '--store', store];

    expect((await runCli(args, { env: only({}) })).stderr).toContain('it needs credentials');
  });
});
