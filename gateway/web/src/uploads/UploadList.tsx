import { CircleAlert, Clock, FileText, X } from "lucide-react";
import { count, dotted } from "@/format";
import { IconButton } from "@/ui/buttons";
import { Spinner } from "@/ui/states";
import { isGoing, type Upload } from "./useUploads";

const ICONS = { waiting: Clock, reading: Spinner, read: FileText, failed: CircleAlert };

function statusOf({ state, document, problem }: Upload): string {
  if (state === "waiting") return "Waiting";
  if (state === "reading") return "Reading…";
  if (state === "failed") return `Not read. ${problem}`;
  return dotted("Read", document?.pages && count(document.pages, "page"), problem);
}

type Props = { uploads: Upload[]; removal: string; onRemove: (upload: Upload) => void };

export function UploadList({ uploads, removal, onRemove }: Props) {
  return (
    <ul className="uploads" aria-label="Files" aria-live="polite">
      {uploads.map((upload) => {
        const Icon = ICONS[upload.state];
        return (
          <li key={upload.name} data-state={upload.state}>
            <Icon />
            <div className="grow">
              <bdi className="clipped">{upload.name}</bdi>
              <p className="muted small">{statusOf(upload)}</p>
            </div>
            <IconButton
              icon={X}
              label={`${removal} ${upload.name}`}
              disabled={isGoing(upload)}
              onClick={() => onRemove(upload)}
            />
          </li>
        );
      })}
    </ul>
  );
}
