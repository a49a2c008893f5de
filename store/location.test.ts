import { resolve } from 'node:path';
import { SetupError } from '../protocol/setup-error';
import { parseLocation } from './location';

const env = { AWS_ACCESS_KEY_ID: 'env-access', AWS_SECRET_ACCESS_KEY: 'env-secret' };

test.each([
  [
    's3://Host.test/photos',
    {
      endpoint: 'https://host.test',
      isVirtualHost: false,
      credentials: { accessKeyId: 'env-access', secretAccessKey: 'env-secret' },
    },
  ],
  ['https://host.test:443/photos/', { label: 's3://host.test/photos', prefix: '' }],
  ['http://host.test/photos', { endpoint: 'http://host.test' }],
  [
    's3+http://[::1]:9000/photos/a/b',
    { endpoint: 'http://[::1]:9000', bucket: 'photos', prefix: 'a/b/' },
  ],
  ['s3://host.test/photos?region=eu-west-1', { region: 'eu-west-1' }],
  ['s3://host.test/photos?addressing=virtual', { isVirtualHost: true }],
  ['s3://s3.amazonaws.com/photos', { isVirtualHost: true }],
  ['s3://s3.amazonaws.com/photos?addressing=path', { isVirtualHost: false }],
  [
    's3://a:b/c+d@host.test/photos',
    { credentials: { accessKeyId: 'a', secretAccessKey: 'b/c+d' }, label: 's3://host.test/photos' },
  ],
  ['s3://a:b%2Fc@:d@host.test/photos', { credentials: { secretAccessKey: 'b/c@:d' } }],
  ['store', { kind: 'folder', label: resolve('store') }],
  ['./127.0.0.1:9000/photos', { kind: 'folder' }],
  ['s3/photos', { kind: 'folder' }],
  ['/srv/a:b@c', { kind: 'folder' }],
])('reads %s', (location, expected) => {
  expect(parseLocation(location, env)).toMatchObject(expected);
});

test.each([
  ['ftp://a:hush@host.test/photos', 'must start with'],
  ['s3:/a:hush@host.test/photos', 'must start with'],
  ['key:hush@host.test/photos', 'must start with'],
  ['127.0.0.1:9000/photos', 'must start with'],
  ['host.test:9000', 'must start with'],
  ['[::1]:9000/photos', 'must start with'],
  ['127.0.0.1/photos', 'must start with'],
  ['s3//a:hush@host.test/photos', 'must start with'],
  ['s3://a:hush/photos', 'no valid host'],
  ['s3://a:hush@/photos/more', 'no valid host'],
  ['s3://a:hush@photos', 'both a host and a bucket'],
  ['s3://a:hush@host.test/Photos', 'must name a bucket'],
  ['s3://a:hush@host.test/photos/a b', 'in its prefix'],
  ['s3://host.test/photos?secret=hush', 'no option but region'],
  ['s3://a:hush@host.test/photos?region=', 'no valid region'],
  ['s3://a:hush@host.test/photos?addressing=dns', 'virtual or path'],
  ['s3://a:hush@127.0.0.1/photos?addressing=virtual', 'not an address'],
  ['s3://hush@host.test/photos', 'both ACCESS and SECRET'],
  ['s3://a:hush%@host.test/photos', '%25'],
  ['', 'not empty'],
])('refuses %j without repeating it', (location, advice) => {
  const parsing = () => parseLocation(location, env);

  expect(parsing).toThrow(SetupError);
  expect(parsing).toThrow(advice);
  expect(parsing).not.toThrow('hush');
});

test('takes a session token with the two variables, and not with the credentials of a URL', () => {
  const session = { ...env, AWS_SESSION_TOKEN: 'token' };

  expect(parseLocation('s3://host.test/photos', session)).toHaveProperty(
    'credentials.sessionToken',
  );
  expect(parseLocation('s3://a:b@host.test/photos', session)).not.toHaveProperty(
    'credentials.sessionToken',
  );
});
