// Loaded into each gateway. A limit on file size also sends a signal, which a full disk does not.
process.on('SIGXFSZ', () => undefined);
