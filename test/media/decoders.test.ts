import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { Decoder } from '../../gateway/decoders/decoder';
import { Decoders, LEAST_DECODER_BYTES } from '../../gateway/decoders/decoders';
import { inspectPhoto } from '../../media';
import { identify } from '../../network/fabric/launcher/process-identity';
import { expectRefusal, useGateway } from '../http/fixture';
import { marketAt, success } from '../support/http';
import { bigEndian, bytes, useScratchFiles } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { startServe } from '../support/serve';
import { until } from '../support/wait';

const save = useScratchFiles();
const PIA = { credit: 'Pia', creator: null, copyright: null, digitalSourceType: null };
const { run } = Decoder.prototype;
afterEach(() => jest.restoreAllMocks());

describe('the decoders', () => {
  const decoders = new Decoders(LEAST_DECODER_BYTES, 2);
  afterAll(() => decoders.close());

  const interlaced = async (width: number) => {
    const create = { width, height: width, channels: 4, background: 'red' } as const;
    const png = sharp({ create }).toColourspace('rgb16').png({ progressive: true });
    return (await inspectPhoto(await save(await png.toBuffer()))).photo;
  };

  test('a picture that outgrows its estimate runs again alone, and one that outgrows the budget is refused', async () => {
    const understated = { isInterlaced: false, width: 10, height: 10 };
    const [large, huge] = [await interlaced(4500), await interlaced(8000)];
    const limits = jest.spyOn(Decoder.prototype, 'run');

    const { preview } = await decoders.render('a', { ...large, ...understated }, PIA);

    expect(await sharp(preview).metadata()).toMatchObject({ width: 1200 });
    expect(limits).toHaveBeenCalledTimes(2);
    await expect(decoders.render('a', { ...huge, ...understated }, PIA)).rejects.toMatchObject({
      code: 'too_large',
      detail: expect.stringContaining('memory'),
    });
    limits.mockClear();
    await expect(decoders.render('a', huge, PIA)).rejects.toThrow(/interlaced 8000 × 8000 PNG/);
    expect(limits).not.toHaveBeenCalled();
  });

  test('a file that crashes its decoder costs no other', async () => {
    const [fatal, sound] = await Promise.all(
      [1, 2].map(async (seed) => (await inspectPhoto(await save(await drawPhoto(seed)))).photo),
    );
    jest.spyOn(Decoder.prototype, 'run').mockImplementation(function (job) {
      if (job.args[0] === fatal) this.child.kill('SIGKILL');
      return run.call(this, job);
    });

    const renders = [sound, fatal, sound, sound].map((photo) => decoders.render('a', photo, PIA));

    const outcomes = (await Promise.allSettled(renders)).map(({ status }) => status);
    expect(outcomes).toEqual(['fulfilled', 'rejected', 'fulfilled', 'fulfilled']);
  });
});

describe('a gateway', () => {
  const market = useGateway();

  test('refuses an AVIF of 268 megapixels for its memory, and not as damaged', async () => {
    const file = await drawPhoto(1, { format: 'avif' });
    bytes(bigEndian(16_384, 4), bigEndian(16_384, 4)).copy(file, file.indexOf('ispe') + 8);

    const answer = await market.upload(await market.register('photographer'), { file });

    expectRefusal(answer, 'too_large', /16384 × 16384 AVIF takes about \d+ MiB of memory/);
  });

  test('renders once for ten readers after a corrected credit', async () => {
    const pia = await market.register('photographer');
    const { id } = await market.publish(pia, { file: await drawPhoto('credit') });
    await success(
      market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json: { credit: 'New' } }),
    );
    const jobs = jest.spyOn(Decoder.prototype, 'run');

    const answers = await Promise.all(
      Array.from({ length: 10 }, (_, n) =>
        market.get(pia, `/v1/assets/${id}/preview?size=${n % 2 ? 'preview' : 'thumbnail'}`),
      ),
    );

    expect(answers.map(({ status }) => status)).toEqual(Array(10).fill(200));
    expect(jobs.mock.calls.filter(([{ name }]) => name === 'renderPreviews')).toHaveLength(1);
  });
});

(process.platform === 'linux' ? test : test.skip)(
  'a gateway loads no image library, and leaves no process behind when it is killed',
  async () => {
    const serve = await startServe();
    const descendants = (pid: number): number[] =>
      (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [])
        .map(Number)
        .flatMap((child) => [child, ...descendants(child)]);
    try {
      const market = await marketAt(serve.url, serve.adminToken);
      await market.publish(await market.register('photographer'), { file: await drawPhoto(1) });
      const helpers = descendants(serve.pid);
      expect(helpers.length).toBeGreaterThanOrEqual(3);
      expect(readFileSync(`/proc/${serve.pid}/maps`, 'utf8')).not.toContain('libvips');

      await serve.kill();

      await until(() => !helpers.some((pid) => identify(pid)));
    } finally {
      await serve.stop();
    }
  },
);
