import type { VNode } from 'preact';
import type {
  CameraLogin,
  CameraLogins,
  CameraRefusal,
  NewCameraLogin,
} from '../../protocol/http/cameras';
import { LIMITS } from '../../protocol/limits';
import { TokenButton } from '../account/token-button';
import { useGet } from '../api/cache';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { coins, LICENCES, time } from '../ui/format';
import { Empty, Loaded, toast } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Card, Fact, View } from '../ui/view';
import { reading } from './reading';
import { NO_TERMS, termsIn } from './terms';
import { TermsFields } from './terms-fields';

const PATH = '/v1/camera-logins';

const GPS_CHOICES: Record<CameraLogin['gps'], string> = {
  remove: 'Remove it',
  'remove-signed': 'Remove it, even with its Content Credentials',
  keep: 'Keep it for buyers',
};

const REFUSALS: Column<CameraRefusal>[] = [
  { title: 'Refused file', cell: ({ file }) => <bdi>{file}</bdi> },
  { title: 'When', cell: ({ at }) => time(at) },
  { title: 'Why', cell: ({ detail }) => detail },
];

export function CamerasView(): VNode {
  return (
    <View
      title="Cameras"
      lead="A camera or an editing program sends pictures by SFTP. Each is published as soon as it is whole."
      actions={<NewLogin />}
    >
      <Loaded of={useGet<CameraLogins>(PATH)}>
        {({ items, sftp }) => (
          <>
            {sftp ? (
              <Card title="Connect to">
                <dl class="facts">
                  <Fact label="Server">{location.hostname}</Fact>
                  <Fact label="Port">{`${sftp.port}, by SFTP`}</Fact>
                  <Fact label="Host key">
                    <code>{sftp.fingerprint}</code>
                  </Fact>
                </dl>
              </Card>
            ) : (
              <p class="notice warn">
                This address takes no SFTP. Ask the market’s operator where cameras connect.
              </p>
            )}
            {items.length === 0 && <Empty title="No camera logins yet." />}
            {items.map((camera) => (
              <Camera key={camera.id} camera={camera} />
            ))}
          </>
        )}
      </Loaded>
    </View>
  );
}

function Camera({ camera }: { camera: CameraLogin }): VNode {
  const { id, label, username, topics, prices, event, gps, refusals } = camera;
  const offered = LICENCES.flatMap((one) =>
    prices[one] === null ? [] : `${one} ${coins(prices[one])}`,
  );
  const revoke = (
    <DialogButton
      label="Revoke"
      title={`Revoke “${label}”?`}
      submit="Revoke login"
      isDangerous
      onSubmit={() => write('DELETE', `${PATH}/${id}`).then(() => toast('The login is revoked.'))}
    >
      <p>It stops working at once, and for good. Its pictures stay on sale.</p>
    </DialogButton>
  );
  return (
    <Card title={label} actions={revoke}>
      <dl class="facts">
        <Fact label="Username">
          <code>{username}</code>
        </Fact>
        <Fact label="Topics">{topics.join(', ')}</Fact>
        <Fact label="Prices">{offered.join(', ')}</Fact>
        <Fact label="Event">{event}</Fact>
        <Fact label="GPS position">{GPS_CHOICES[gps]}</Fact>
      </dl>
      {refusals.length > 0 && (
        <Table
          label="Refused files"
          columns={REFUSALS}
          rows={refusals}
          keyOf={({ file }) => file}
        />
      )}
    </Card>
  );
}

function NewLogin(): VNode {
  async function make(values: Values): Promise<{ token: string | null }> {
    const { topics, prices } = termsIn(values);
    const { username, password } = await write<NewCameraLogin>('POST', PATH, {
      label: values.text('label'),
      topics,
      prices,
      event: values.text('event'),
      gps: values.text('gps'),
      encoding: reading.value.encoding || undefined,
    });
    return { token: password && `Username: ${username}\nPassword: ${password}` };
  }
  return (
    <TokenButton
      label="New camera login"
      title="Make a camera login"
      submit="Make login"
      secret="login"
      make={make}
      advice="Type both into the camera. Whoever has them can publish as you, and do nothing else."
      ifLost="The login was made, but the reply that held its password was lost. Revoke it, and make another."
    >
      <Field label="Label" hint="Which camera it is for. The ledger keeps this for ever.">
        <input name="label" required maxLength={LIMITS.labelLength} autocomplete="off" />
      </Field>
      <TermsFields initial={NO_TERMS} hasEmbargo={false} />
      <Field label="Event" hint="Optional. It replaces a file’s own.">
        <input name="event" maxLength={LIMITS.detailLength} autocomplete="off" />
      </Field>
      <Field label="GPS position in a file">
        <select name="gps">
          {Object.entries(GPS_CHOICES).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      </Field>
    </TokenButton>
  );
}
