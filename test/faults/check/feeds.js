// Every reader must have seen the ledger's feed: all of it, once, in its order.

const identity = ({ cursor, type, asset, version, sha256 }) =>
  `${cursor} (${type} ${asset} v${version} ${sha256})`;

function* checkFeeds({ readers }, { feed }) {
  const gap = feed.findIndex(({ cursor }, index) => cursor !== index + 1);
  if (gap >= 0) yield ['feed', `The ledger's entry ${gap + 1} has the cursor ${feed[gap].cursor}`];

  for (const { name, topic, entries, failure } of readers) {
    if (failure !== undefined) yield ['feed', `The reader ${name} was thrown out: ${failure}`];
    const wanted = feed.filter(({ topics }) => !topic || topics.includes(topic)).map(identity);
    const seen = entries.map(identity);
    const at = (seen.length > wanted.length ? seen : wanted).findIndex(
      (_, index) => seen[index] !== wanted[index],
    );
    if (at < 0) continue;
    const [saw, due] = [seen[at] ?? 'nothing', wanted[at] ?? 'nothing'];
    yield ['feed', `The reader ${name} saw ${saw} where the ledger has ${due}`];
  }
}

module.exports = { checkFeeds };
