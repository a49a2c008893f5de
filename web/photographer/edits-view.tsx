import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EditRight } from '../../protocol/change';
import { useAll } from '../api/cache';
import { useLiveAssets } from '../api/follow';
import { myAccount } from '../api/session';
import { Empty, Loaded } from '../ui/states';
import { Count, View } from '../ui/view';
import { EditCard, awaitsMyAnswer } from './edit-card';

const CARDS_AT_ONCE = 20;

export function EditsView(): VNode {
  // The API lists them by id, so those that wait for an answer could be on any page.
  const edits = useAll<EditRight>('/v1/edits');
  const { name, role } = myAccount();
  const isPhotographer = role === 'photographer';
  useLiveAssets(isPhotographer ? name : undefined);
  const [shown, setShown] = useState(CARDS_AT_ONCE);
  // A card keeps its place once it is shown, so that no other one moves under the pointer.
  const [places] = useState(() => new Map<string, number>());
  function inOrder(all: EditRight[]): EditRight[] {
    const byUrgency = all.toSorted(
      (a, b) =>
        Number(awaitsMyAnswer(b)) - Number(awaitsMyAnswer(a)) ||
        b.updatedAt.localeCompare(a.updatedAt),
    );
    for (const { id } of byUrgency) if (!places.has(id)) places.set(id, places.size);
    return all.toSorted((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  }

  return (
    <View
      title="Edit requests"
      lead="With a photographer’s permission, a customer can propose captions. Each one needs approval."
    >
      <Loaded of={edits}>
        {(all) => (
          <>
            {all.length === 0 && (
              <Empty title="No edit requests">
                {isPhotographer
                  ? 'When somebody asks to edit one of your captions, it appears here.'
                  : 'Open a picture and choose “Ask to edit the caption”.'}
              </Empty>
            )}
            {inOrder(all)
              .slice(0, shown)
              .map((edit) => (
                <EditCard key={edit.id} edit={edit} />
              ))}
            {all.length > shown && (
              <button type="button" class="more" onClick={() => setShown(shown + CARDS_AT_ONCE)}>
                Show more
              </button>
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}

export function WaitingEdits(): VNode {
  const { name, role } = myAccount();
  const { data: all = [] } = useAll<EditRight>(
    '/v1/edits',
    {},
    { enabled: role === 'photographer' },
  );
  const waiting = all.filter((edit) => edit.photographer === name && awaitsMyAnswer(edit));
  return <Count of={waiting.length} what="waiting" />;
}
