// Repeatable choices. Each name has a sequence of its own, so one client's pace moves no other's.
const { createHash } = require('node:crypto');

function seeded(seed, name) {
  let draws = 0;
  const digest = () => createHash('sha256').update(`${seed} ${name} ${draws++}`).digest();
  const fraction = () => digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (share) => fraction() < share,
    pick: (items) => items[between(0, items.length - 1)],
    bytes: (length) => Buffer.alloc(length, digest()),
    shuffled: (items) =>
      items
        .map((item) => ({ item, rank: fraction() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}

module.exports = { seeded };
