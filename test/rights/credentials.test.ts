import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useGateway } from '../http/fixture';
import { samplePhoto } from '../support/photos';
import { describeUnless } from '../support/programs';

const FOLDER = samplePhoto('../credentials');
const sample = (name: string) => readFileSync(join(FOLDER, name));

/** A manifest carries its signer's chain, in DER. */
function authoritiesIn(file: Buffer): string {
  const starts = [...file.toString('latin1').matchAll(/\x30\x82..\x30\x82..\xa0/gs)];
  return starts
    .map(
      ({ index }) =>
        new X509Certificate(file.subarray(index, index + 4 + file.readUInt16BE(index + 2))),
    )
    .filter(({ ca }) => ca)
    .join('');
}

function expectCredentials(name: string, expected: { state: string }, isTrusting = false) {
  describe(`${name}${isTrusting ? ', with its authority on the list' : ''}`, () => {
    const market = useGateway({
      trustAnchors: isTrusting ? authoritiesIn(sample(name)) : undefined,
    });
    test(`is ${expected.state}, and is found as that alone`, async () => {
      const pia = await market.register('photographer');
      const { credentials } = await market.publish(pia, { file: sample(name), gps: 'keep' });

      expect(credentials).toEqual(expected);
      for (const state of ['none', 'intact', 'altered', 'unconfirmed', 'trusted']) {
        const count = Number(state === 'trusted' ? credentials.trusted : state === expected.state);
        expect((await market.read(pia, `/v1/assets?credentials=${state}`)).items).toHaveLength(
          count,
        );
        expect((await market.read(pia, `/v1/feed?filter=credentials=${state}`)).items).toHaveLength(
          count,
        );
      }
    });
  });
}

const isMissing = existsSync(FOLDER)
  ? undefined
  : 'The photos with Content Credentials are absent.';
describeUnless(isMissing, 'Content Credentials', () => {
  const signed = (state: string, trusted = false) => ({
    state,
    signer: 'C2PA Test Signing Cert',
    trusted,
  });
  expectCredentials('adobe-20220124-A.jpg', { ...signed('none'), signer: null });
  expectCredentials('adobe-20220124-CA.jpg', signed('intact'));
  expectCredentials('adobe-20220124-CAI.jpg', signed('intact'));
  expectCredentials('adobe-20220124-CA.jpg', signed('intact', true), true);
  expectCredentials('adobe-20220124-E-dat-CA.jpg', signed('altered'), true);
  expectCredentials('adobe-20220124-E-sig-CA.jpg', signed('altered'));
  expectCredentials('nikon-20221019-building.jpeg', {
    ...signed('unconfirmed'),
    signer: 'NIKON CORPORATION',
  });
});
