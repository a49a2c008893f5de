import { Client, createToken } from '../../client';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { requireProfile, type SavedProfile, saveProfile } from '../shared/profiles';
import { openSession, type Session, transport } from '../shared/session';
import { note } from '../terminal/output';

/** Labels are permanent and visible to the channel, so the computer's name is not volunteered. */
export const DEFAULT_LABEL = 'command line';

/** Granting the new key ends the reset token, so the key is kept on disk from before the request. */
const exchangeOf = ({ token }: SavedProfile): PendingRequest<string> =>
  new PendingRequest(['reset token', token]);

export async function isExchanging(profile: SavedProfile): Promise<boolean> {
  return (await exchangeOf(profile).unanswered()) !== undefined;
}

/** Replaces a reset token, which the admin has seen, with a key that only its owner has. */
export function exchangeResetToken(
  options: GlobalOptions,
  name: string,
  profile: SavedProfile,
): ReturnType<typeof saveProfile> {
  const client = new Client({ ...profile, ...transport(options) });
  return exchangeOf(profile).send(createToken(profile.account), async (request, token) => {
    await client.addKey({ label: DEFAULT_LABEL, scopes: ['all'], token }, request);
    const saved = await saveProfile(name, { ...profile, token });
    if (!options.json)
      note("This computer has a key of its own now, so the admin's token has ended.");
    return saved;
  });
}

/** Exchanges a reset token first, for commands that would end it and leave the profile no key. */
export async function openOwnSession(options: GlobalOptions): Promise<Session> {
  const session = await openSession(options);
  if (session.profile === undefined) return session;
  const profile = { ...(await requireProfile(session.profile)), gateways: session.gateways };
  if (!(await isExchanging(profile)) && (await session.client.me()).key.origin !== 'reset') {
    return session;
  }
  await exchangeResetToken(options, session.profile, profile);
  return openSession(options);
}
