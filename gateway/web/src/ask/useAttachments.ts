import { useRef } from "react";
import { call } from "@/api/client";
import { useAction } from "@/api/queries";
import { library } from "@/api/services";
import { type Upload, useUploads } from "@/uploads/useUploads";

/** The files of one question. They go into a workspace of their own, made with the first. */
export function useAttachments() {
  const workspace = useRef("");
  const uploads = useUploads(async () => {
    workspace.current ||= (await call(library.createWorkspace, { attachments: true })).id;
    return workspace.current;
  });
  const deletion = useAction(library.deleteDocument);

  function remove({ name, state, document }: Upload) {
    if (state !== "read") return uploads.forget(name);
    const request = { id: workspace.current, documentId: document?.id };
    deletion.mutate(request, { onSuccess: () => uploads.forget(name) });
  }

  const anyRead = uploads.list.some(({ state }) => state === "read");
  return { ...uploads, remove, error: deletion.error, id: anyRead ? workspace.current : "" };
}
