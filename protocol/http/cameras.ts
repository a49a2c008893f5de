import { z } from 'zod';
import { Label } from '../account';
import { AssetTopics, Prices } from '../asset';
import { EventName } from '../feed';
import { Instant, Price, ShortId } from '../scalars';
import { GpsChoice, Topics, TypedEncoding } from './inputs';
import { Problem } from './replies';

const price = Price.nullable().default(null);

export const CameraLoginBody = z.strictObject({
  label: Label,
  topics: Topics.pipe(AssetTopics),
  prices: z.strictObject({ editorial: price, commercial: price, exclusive: price }).pipe(Prices),
  event: EventName.optional().describe("It wins over a file's own"),
  gps: GpsChoice.default('remove'),
  encoding: TypedEncoding.optional(),
  token: z
    .string()
    .optional()
    .describe(
      'For a caller with a proof: a token that it has added, with only the scope `publish`',
    ),
});
export type CameraLoginBody = z.infer<typeof CameraLoginBody>;

export const SftpAddress = z.object({
  port: z.int(),
  fingerprint: z.string().describe('Of the host key, which all gateways share'),
});
export type SftpAddress = z.infer<typeof SftpAddress>;

export const CameraRefusal = z.object({
  at: Instant,
  file: z.string(),
  code: Problem.shape.code,
  detail: z.string(),
});
export type CameraRefusal = z.infer<typeof CameraRefusal>;

export const CameraLogin = z
  .object({
    id: ShortId.describe('Of its key'),
    username: z.string(),
    label: Label,
    topics: AssetTopics,
    prices: Prices,
    event: z.string().nullable(),
    gps: z.enum(['remove', 'remove-signed', 'keep']),
    encoding: z.string().nullable(),
    createdAt: Instant,
    refusals: z.array(CameraRefusal).describe('The latest 100 that were not mended, newest first'),
  })
  .meta({ id: 'CameraLogin' });
export type CameraLogin = z.infer<typeof CameraLogin>;

const sftp = SftpAddress.nullable().describe('null if this gateway takes no SFTP');

export const NewCameraLogin = CameraLogin.extend({
  password: z.string().nullable().describe('Shown once. null in a repeat.'),
  sftp,
});
export type NewCameraLogin = z.infer<typeof NewCameraLogin>;

export const CameraLogins = z.object({
  items: z.array(CameraLogin),
  cursor: z.string(),
  more: z.boolean(),
  sftp,
});
export type CameraLogins = z.infer<typeof CameraLogins>;

export const CameraParams = z.object({
  id: z.string().trim().toLowerCase().describe('Its username or its id'),
});
