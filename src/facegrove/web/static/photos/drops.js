// The photos in a drop, with those of its folders at any depth.

async function* filesUnder(folder) {
  const reader = folder.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    entries.push(...batch);
  }
  entries.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
    if (entry.isDirectory) yield* filesUnder(entry);
    else yield entry;
  }
}

// A file dropped by itself is always tried. In a folder, only the names that `isPicture` accepts are.
export async function droppedPhotos(transfer, isPicture) {
  // The transfer is emptied once its event is over, so it is read before anything is awaited.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const photos = [];
  let others = 0;
  for (const { entry, file } of dropped) {
    if (!entry?.isDirectory) {
      photos.push({ name: file.name, file });
      continue;
    }
    for await (const inner of filesUnder(entry)) {
      if (!isPicture(inner.name)) others++;
      else photos.push({ name: inner.fullPath.slice(1), file: await new Promise((done, fail) => inner.file(done, fail)) });
    }
  }
  return { photos, others };
}
