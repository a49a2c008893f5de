import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readCredentials } from './identity';
import { readProfile } from './profile';

const dir = mkdtempSync(join(tmpdir(), 'hps-profile-'));
afterAll(() => rmSync(dir, { recursive: true }));

function profileOf(text: string, mspId = 'WireMSP') {
  writeFileSync(join(dir, 'profile.yaml'), text);
  return readProfile(join(dir, 'profile.yaml'), mspId);
}

const TWO_ORGANISATIONS = `
organizations:
  Wire: { mspid: WireMSP, peers: [wire0] }
  Daily: { mspid: DailyMSP, peers: [daily0] }
peers:
  wire0:
    url: grpcs://wire0.example:7051
    tlsCACerts: { path: ca.pem }
    grpcOptions: { ssl-target-name-override: wire0 }
  daily0:
    url: grpcs://daily0.example:7051
    tlsCACerts: { pem: [ONE, TWO] }
`;

beforeAll(() => writeFileSync(join(dir, 'ca.pem'), 'FROM A FILE'));

test("a client uses its own organisation's peers", () => {
  expect(profileOf(TWO_ORGANISATIONS)).toMatchObject({
    peers: [
      {
        name: 'wire0',
        address: 'wire0.example:7051',
        tlsCa: 'FROM A FILE',
        grpcOptions: { 'grpc.ssl_target_name_override': 'wire0' },
      },
    ],
    otherPeers: [{ name: 'daily0', mspId: 'DailyMSP', tlsCa: 'ONE\nTWO' }],
  });
});

test('an organisation without peers uses all of them', () => {
  expect(profileOf(TWO_ORGANISATIONS, 'GuestMSP').peers).toHaveLength(2);
});

test.each([
  ['peers: {}', /lists no peers/],
  ['peers: { a: { url: "https://a.example" } }', /must be grpcs/],
  ['peers: { a: { url: "grpcs://a.example:1" } }', /a has no tlsCACerts/],
  ['peers: [', /Cannot use the connection profile/],
])('%s is refused', (text, reason) => {
  expect(() => profileOf(text)).toThrow(reason);
});

test('a folder that is not an MSP is refused', () => {
  expect(() => readCredentials({ mspId: 'WireMSP', mspDir: dir })).toThrow(/not an MSP folder/);
});
