/** The files of a drop. Those inside folders are named by their paths; hidden ones are left out. */
export async function droppedFiles(data: DataTransfer): Promise<File[]> {
  const found = [...data.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesOf(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

async function filesOf(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const batch = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (!batch.length) return files;
    const visible = batch.filter(({ name }) => !name.startsWith("."));
    files.push(...(await Promise.all(visible.map(filesOf))).flat());
  }
}
