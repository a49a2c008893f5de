import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeMinio, startMinio } from '../support/minio';
import { bucketPlace } from '../support/store-places';
import { holds, statuses, useStores } from '../support/stores';
import { until } from '../support/wait';

describeMinio('An S3 server', () => {
  const { open, put, folder } = useStores();

  test('that comes back with a new disk is filled', async () => {
    const minio = await startMinio();
    try {
      const bucket = bucketPlace(minio);
      const store = await open([folder(), bucket]);
      const sha256 = await put(store);
      await minio.stop();
      await until(() => statuses(store) === 'up,down');

      for (const name of readdirSync(minio.dataDir)) {
        rmSync(join(minio.dataDir, name), { recursive: true });
      }
      await minio.start();
      await minio.client.makeBucket(bucket.bucket);

      await until(() => statuses(store) === 'up,up');
      expect(await holds(bucket, sha256)).toBe(true);
    } finally {
      await minio.remove();
    }
  });
});
