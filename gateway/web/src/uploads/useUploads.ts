import { type Document, Document_Status } from "@proto/library_pb";
import { useRef, useState } from "react";
import { addDocument } from "@/api/files";
import { refresh } from "@/api/queries";

export type Upload = {
  name: string;
  state: "waiting" | "reading" | "read" | "failed";
  /** Why it, or a part of it, could not be read. */
  problem?: string;
  document?: Document;
};

/** Sends files to a workspace one at a time, so that each has its own status. */
export function useUploads(workspace: () => Promise<string>) {
  const [uploads, setUploads] = useState(new Map<string, Upload>());
  const queue = useRef(Promise.resolve());
  const put = (upload: Upload) => setUploads((all) => new Map(all).set(upload.name, upload));

  async function send(file: File) {
    const { name } = file;
    put({ name, state: "reading" });
    try {
      const document = await addDocument(await workspace(), file);
      const state = document.status === Document_Status.UNREADABLE ? "failed" : "read";
      put({ name, state, document, problem: document.problem });
    } catch (error) {
      put({ name, state: "failed", problem: (error as Error).message });
    }
  }

  function add(files: File[]) {
    for (const file of files) {
      put({ name: file.name, state: "waiting" });
      queue.current = queue.current.then(() => send(file));
    }
    queue.current = queue.current.then(refresh);
  }

  function forget(name: string) {
    setUploads((all) => new Map([...all].filter(([other]) => other !== name)));
  }

  const list = [...uploads.values()];
  return { list, add, forget, busy: list.some(isGoing) };
}

export const isGoing = ({ state }: Upload) => state === "waiting" || state === "reading";
