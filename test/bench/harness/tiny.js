// With BENCH_TINY set, every case does the least work that shows it still fits the product.
const isTiny = Boolean(process.env.BENCH_TINY);

const tiny = (usual, small) => (isTiny ? small : usual);

module.exports = { isTiny, tiny };
