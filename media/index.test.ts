test('the image libraries are loaded by the first photo, not by the import', async () => {
  const loaded: string[] = [];
  for (const name of ['sharp', 'exiftool-vendored']) {
    jest.doMock(name, () => {
      loaded.push(name);
      return jest.requireActual(name);
    });
  }

  const { inspectPhoto } = await import('.');
  expect(loaded).toEqual([]);

  await expect(inspectPhoto(__filename)).rejects.toMatchObject({ code: 'unsupported_media' });
  expect(loaded).toHaveLength(2);
});
