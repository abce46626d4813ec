import { type Document, Document_Status } from "@proto/library_pb";
import { CircleAlert, FileText } from "lucide-react";
import { call } from "@/api/client";
import { usePages } from "@/api/queries";
import { library } from "@/api/services";
import { count, day, dotted, size } from "@/format";
import { DeleteButton } from "@/ui/Dialog";
import { Empty, Loaded } from "@/ui/states";
import { FileInput } from "@/uploads/FileInput";
import { UploadList } from "@/uploads/UploadList";
import type { useUploads } from "@/uploads/useUploads";

export function Documents({ id, uploads }: { id: string; uploads: ReturnType<typeof useUploads> }) {
  const documents = usePages(library.listDocuments, { id }, (page) => page.documents);
  // A file that was read moves to the list below, once the batch is done.
  const news = uploads.list.filter(({ state }) => uploads.busy || state !== "read");
  return (
    <>
      <div className="drop-hint">
        <p className="muted grow">
          Drop files or folders here: PDF, Office documents, text, web pages and pictures of text.
        </p>
        <FileInput invitation="Drop files to add them" multiple onFiles={uploads.add}>
          Add files
        </FileInput>
      </div>
      <UploadList uploads={news} removal="Dismiss" onRemove={({ name }) => uploads.forget(name)} />
      <Loaded query={documents}>
        {(all) =>
          all.length ? (
            <ul className="list" aria-label="Documents">
              {all.map((document) => (
                <Entry key={document.id} workspace={id} document={document} />
              ))}
            </ul>
          ) : (
            <Empty icon={FileText} title="No documents yet">
              Add some, and your questions can cite them by name and page.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Entry({ workspace, document }: { workspace: string; document: Document }) {
  const { id, fileName, status, sizeBytes, pages, passages, added, problem } = document;
  return (
    <li>
      {status === Document_Status.UNREADABLE ? <CircleAlert /> : <FileText />}
      <div className="grow">
        <bdi className="clipped">{fileName}</bdi>
        <p className="muted small">
          {dotted(
            size(sizeBytes),
            pages && count(pages, "page"),
            count(passages, "passage"),
            day(added),
          )}
        </p>
        {problem && <p className="small problem">{problem}</p>}
      </div>
      <DeleteButton
        label="Remove this document"
        action={() => call(library.deleteDocument, { id: workspace, documentId: id })}
      >
        <bdi>{fileName}</bdi> will be erased from the workspace and its index.
      </DeleteButton>
    </li>
  );
}
