// Every store must have every published file, and no client may have been sent other bytes.

function* checkOriginals({ operations }, { feed, copies }) {
  for (const { asset, sha256 } of feed.filter(({ type }) => type === 'published')) {
    for (const [store, hashes] of Object.entries(copies)) {
      if (hashes[sha256] === sha256) continue;
      const fault = hashes[sha256] ? 'damaged in' : 'missing from';
      yield ['original', `The original of ${asset} is ${fault} the ${store} store`];
    }
  }
  for (const { id, input, attempts } of operations) {
    if (!attempts.some(({ answer }) => answer === 'damaged')) continue;
    yield ['original', `Download ${id} of ${input.asset} had the wrong hash`];
  }
}

module.exports = { checkOriginals };
