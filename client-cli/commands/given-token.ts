import { readToken } from '../../protocol/credentials';
import { type RefusalCode, REFUSAL_STATUS, unwrap } from '../../protocol/refusals';
import type { GlobalOptions } from '../definitions/shared';
import { UsageError } from '../exit';
import { profileNames, readProfile, type SavedProfile } from '../home/profiles';
import { Client, type Me, RefusalError } from '../../client';
import { namedProfile, transport } from '../session';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';

type Place = Omit<SavedProfile, 'token'>;

export async function readGivenToken(place: Place): Promise<string> {
  const token = (await (hasTerminal() ? askSecret('Token: ') : readStdin())).trim();
  const owner = unwrap(readToken(token)).account;
  if (owner !== place.account) {
    throw new UsageError(`This token is for ${owner}, not ${place.account}.`);
  }
  return token;
}

/** Checks that a token which someone handed over works, and is safe to save. */
export async function vetGivenToken(options: GlobalOptions, given: SavedProfile): Promise<Me> {
  const me = await identify(options, given);
  await spareWorkingKeys(options, given);
  return me;
}

export function identify(options: GlobalOptions, profile: SavedProfile): Promise<Me> {
  return new Client({ ...profile, ...transport(options) }).me();
}

/** A given token may have few scopes, and the key that it would replace may be the only full one. */
async function spareWorkingKeys(options: GlobalOptions, given: SavedProfile): Promise<void> {
  const named = namedProfile(options);
  for (const name of named === undefined ? await profileNames() : [named]) {
    const held = await readProfile(name);
    if (held?.account !== given.account || held.network !== given.network) continue;
    if (held.token === given.token) continue;
    try {
      await identify(options, { ...given, token: held.token });
    } catch (error) {
      if (error instanceof RefusalError && keyIsDead(error.code)) continue;
      throw error;
    }
    throw new UsageError(
      `The profile ${name} holds a key of ${given.account} that still works. To keep both, choose a new name with --profile.`,
    );
  }
}

function keyIsDead(code: RefusalCode): boolean {
  return REFUSAL_STATUS[code] === 401;
}
