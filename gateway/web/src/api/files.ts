/** The three calls that carry a file, not JSON. */
import { FileParseService, ParseResponseSchema } from "@proto/file_parse_pb";
import { DocumentSchema } from "@proto/library_pb";
import { decode, send } from "./client";
import { library, research } from "./services";

function formWith(field: string, file: File): FormData {
  const form = new FormData();
  form.append(field, file, file.name);
  return form;
}

export async function addDocument(workspace: string, file: File) {
  const response = await send(library.addDocuments, { id: workspace }, formWith("files", file));
  return decode(DocumentSchema, (await response.json()).documents[0]);
}

export async function parseFile(file: File) {
  const response = await send(FileParseService.method.parse, {}, formWith("file", file));
  return decode(ParseResponseSchema, await response.json());
}

/** Fetched, not linked to, so that a failed export shows its reason and saves nothing. */
export async function saveExport(id: string, format: string, name: string) {
  const response = await send(research.exportRun, { id, format });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `${name.slice(0, 80)}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
