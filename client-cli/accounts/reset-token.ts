import { Client, createToken } from '../../client';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { requireProfile, type SavedProfile, saveProfile } from '../shared/profiles';
import { openSession, type Session, transport } from '../shared/session';
import { note } from '../terminal/output';

/** Labels are permanent and visible to the channel, so the computer's name is not volunteered. */
export const DEFAULT_LABEL = 'command line';

/** Holds the new key from before it is granted until it is saved, since the token ends in between. */
const exchangeOf = ({ token }: SavedProfile): PendingRequest<string> =>
  new PendingRequest(['reset token', token]);

export async function isExchanging(profile: SavedProfile): Promise<boolean> {
  return (await exchangeOf(profile).unanswered()) !== undefined;
}

/** Saves a key of the owner's own in place of a reset token, which the admin has seen and now ends. */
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

/** For a command that would end a profile's reset token, and so leave the profile with no key. */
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
