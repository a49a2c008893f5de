// Calls to a gateway over HTTP, which must succeed.
const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { join } = require('node:path');

async function send(url, token, options) {
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...options?.headers };
  const reply = await fetch(url, { ...options, headers });
  if (!reply.ok) assert.fail(`${url}: ${reply.status} ${await reply.text()}`);
  return reply;
}

/** `content` is a form, or else is sent as JSON. */
async function post(url, token, content) {
  const options =
    content instanceof FormData
      ? { body: content }
      : { body: JSON.stringify(content), headers: { 'Content-Type': 'application/json' } };
  const reply = await send(url, token, { method: 'POST', ...options });
  assert.equal(reply.status, 201, `${url} created nothing`);
  return reply.json();
}

async function register(url, name, role) {
  return (await post(`${url}/v1/accounts`, undefined, { name, role, password: 'measuring' })).token;
}

/** The variables with which the command line acts for a token, and keeps its files in `folder`. */
function actingAs(token, url, folder) {
  return {
    HYPERPUBSUB_HOME: join(folder, 'home'),
    HYPERPUBSUB_GATEWAY: url,
    HYPERPUBSUB_TOKEN: token,
  };
}

async function sha256Of(chunks) {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

async function hashOfOriginal(url, token, id) {
  return sha256Of((await send(`${url}/v1/assets/${id}/original`, token)).body);
}

module.exports = { actingAs, hashOfOriginal, post, register, send, sha256Of };
