import { dialAddresses, listenAddresses } from './addresses';

const TEMPLATES = 'clients={{.a}},admin={{.b}},photos={{.c}},trades={{.d}}';

test.each(['cc.example.com', '[::1]', '{{.host}}', '{{.peer}}-cc'])(
  '%s takes four ports in a row',
  (host) => {
    expect(dialAddresses(`${host}:7060`)).toEqual({
      clients: `${host}:7060`,
      admin: `${host}:7061`,
      photos: `${host}:7062`,
      trades: `${host}:7063`,
    });
  },
);

test.each([
  'host',
  ':7060',
  'host:0',
  'host:65533',
  'grpcs://host:7060',
  '{{.host}}',
  'clients=host:1',
  'clients=host:1,admin=host:1,photos=host:2,trades=host:3',
  'clients=host,admin=host:1,photos=host:2,trades=host:3',
])('%s is wrong usage', (given) => {
  expect(() => dialAddresses(given)).toThrow(expect.objectContaining({ status: 2 }));
});

test('a server stays on loopback, whatever the peers dial, unless it is told otherwise', () => {
  const dialled = dialAddresses('cc.example.com:7060');
  expect(listenAddresses(undefined, dialled).trades).toBe('127.0.0.1:7063');
  expect(listenAddresses('cc.example.com:9000', dialled).trades).toBe('cc.example.com:9003');
});

test('a template names no port to listen on', () => {
  const dialled = dialAddresses(TEMPLATES);
  expect(() => listenAddresses(undefined, dialled)).toThrow('--listen is needed');
  expect(() => listenAddresses('{{.host}}:7060', dialled)).toThrow('--listen');
});
