import type { VNode } from 'preact';
import type { TopicReply } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { useTopics } from '../api/cache';
import { create } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { Loaded, toast } from '../ui/states';
import { Card } from '../ui/view';

export function TopicsCard(): VNode {
  const topics = useTopics();

  async function add(form: Values): Promise<void> {
    const { body, isNew } = await create<TopicReply>('/v1/topics', { name: form.raw('name') });
    toast(isNew ? `Added ${body.name}.` : `${body.name} was already a topic.`);
  }

  const button = (
    <DialogButton label="Add topic" title="Add a topic" submit="Add" onSubmit={add}>
      <Field
        label="Topic"
        hint="A slash puts it under another, as in sport/football. A topic cannot be renamed or removed."
      >
        <input
          name="name"
          required
          maxLength={LIMITS.topicLength}
          autocomplete="off"
          autocapitalize="none"
        />
      </Field>
    </DialogButton>
  );
  return (
    <Card title="Topics" actions={button}>
      <Loaded of={topics}>
        {(names) => (
          <ul class="admin-topics" aria-label="Topics">
            {names.map((name) => (
              <li key={name} dir="auto">
                {name}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
