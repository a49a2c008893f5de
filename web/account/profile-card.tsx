import type { VNode } from 'preact';
import type { Profile } from '../../protocol/account';
import type { Me } from '../../protocol/http/replies';
import { useGet } from '../api/cache';
import { get } from '../api/read';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { Empty, Loaded, toast } from '../ui/states';
import { Card } from '../ui/view';
import { ProfileFacts } from './profile-facts';

const PATH = '/v1/me/profile';
const FIELDS = ['displayName', 'location', 'contact', 'website', 'about'] as const;

export function ProfileCard(): VNode {
  const load = useGet<Me>('/v1/me');
  const profile = load.data?.account.profile;

  async function erase(): Promise<void> {
    await write('DELETE', PATH);
    toast('Your profile is erased.');
  }

  async function save(form: Values): Promise<void> {
    // Saving replaces the whole profile, and a field that she left alone may have changed elsewhere.
    const present = (await get<Me>('/v1/me')).account.profile;
    const filled = FIELDS.flatMap((name) => {
      const value = form.text(name) === profile?.[name] ? present?.[name] : form.text(name);
      return value === undefined ? [] : [[name, value] as const];
    });
    if (filled.length === 0) return erase();
    await write('PUT', PATH, Object.fromEntries(filled));
    toast('Your profile is saved.');
  }

  const actions = load.data && (
    <>
      {profile && (
        <DialogButton
          label="Erase"
          class="quiet"
          title="Erase your profile?"
          submit="Erase profile"
          isDangerous
          onSubmit={erase}
        >
          <p>
            Its text is deleted for good. Your account’s name, pictures, licences and coins stay.
          </p>
        </DialogButton>
      )}
      <DialogButton label="Edit profile" title="Your profile" submit="Save profile" onSubmit={save}>
        <ProfileFields {...profile} />
      </DialogButton>
    </>
  );
  return (
    <Card title="Profile" actions={actions}>
      <Loaded of={load}>
        {() =>
          profile ? (
            <dl class="facts">
              <ProfileFacts profile={profile} />
            </dl>
          ) : (
            <Empty title="You have no profile.">Others see only your account’s name.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function ProfileFields({ displayName, location, contact, website, about }: Profile): VNode {
  return (
    <>
      <p class="muted">Everybody on this market can read it. Any field may be left blank.</p>
      <div class="fields">
        <Field label="Display name">
          <input
            name="displayName"
            maxLength={100}
            autocomplete="name"
            defaultValue={displayName}
          />
        </Field>
        <Field label="Location">
          <input name="location" maxLength={200} defaultValue={location} />
        </Field>
      </div>
      <Field label="Contact">
        <input name="contact" maxLength={200} defaultValue={contact} />
      </Field>
      <Field label="Website">
        <input
          name="website"
          type="url"
          maxLength={500}
          placeholder="https://"
          defaultValue={website}
        />
      </Field>
      <Field label="About">
        <textarea name="about" rows={4} maxLength={2000} defaultValue={about} />
      </Field>
    </>
  );
}
