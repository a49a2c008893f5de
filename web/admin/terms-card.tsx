import type { VNode } from 'preact';
import type { Licence } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import type { Settings } from '../../protocol/trade';
import { basedWrite, changesBetween } from '../api/based-write';
import { get } from '../api/read';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { capitalised, counted } from '../ui/format';
import { toast } from '../ui/states';
import { Card, Fact } from '../ui/view';

type Grant = Settings['terms'][Licence];

const LABELS = { use: 'Use', territory: 'Territory', durationDays: 'Duration in days' };

interface TermsProps {
  licence: Licence;
  grant: Grant;
  version: number;
}

export function TermsCard({ licence, grant, version }: TermsProps): VNode {
  const based = basedWrite(version, async () => {
    const { terms, termsVersion } = await get<Settings>('/v1/settings');
    return { basedOn: termsVersion, changes: changesBetween(grant, terms[licence], LABELS) };
  });

  async function save(form: Values): Promise<void> {
    const typed: Grant = {
      use: form.text('use') ?? '',
      territory: form.text('territory') ?? '',
      durationDays: form.whole('durationDays') ?? null,
    };
    const changes = Object.entries(typed).filter(
      ([name, value]) => grant[name as keyof Grant] !== value,
    );
    if (changes.length === 0) return;
    const terms = { [licence]: Object.fromEntries(changes) };
    await based((basedOn) => write('PATCH', '/v1/settings', { terms, basedOn }));
    toast(`The ${licence} terms have changed.`);
  }

  const label = (
    <>
      Edit<span class="unseen"> {licence} terms</span>
    </>
  );
  const edit = (
    <DialogButton
      label={label}
      title={`${capitalised(licence)} terms`}
      submit="Save terms"
      onSubmit={save}
    >
      <Field label="Use">
        <textarea
          name="use"
          required
          rows={5}
          maxLength={LIMITS.useLength}
          defaultValue={grant.use}
        />
      </Field>
      <div class="fields">
        <Field label="Territory">
          <input
            name="territory"
            required
            maxLength={LIMITS.territoryLength}
            defaultValue={grant.territory}
          />
        </Field>
        <Field label="Duration in days" hint="Blank if it never expires.">
          <input
            name="durationDays"
            inputMode="numeric"
            defaultValue={String(grant.durationDays ?? '')}
          />
        </Field>
      </div>
      <p class="muted">Licences that have been sold keep the terms on which they were bought.</p>
    </DialogButton>
  );
  return (
    <Card title={capitalised(licence)} actions={edit}>
      <dl class="facts">
        <Fact label="Territory">{grant.territory}</Fact>
        <Fact label="Duration">
          {grant.durationDays === null ? 'Never expires' : counted(grant.durationDays, 'day')}
        </Fact>
      </dl>
      <p class="prose" dir="auto">
        {grant.use}
      </p>
    </Card>
  );
}
