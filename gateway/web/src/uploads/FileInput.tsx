import "./uploads.css";
import { Paperclip, Upload } from "lucide-react";
import { type ComponentProps, useEffect, useEffectEvent, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { Button } from "@/ui/buttons";
import { droppedFiles } from "./dropped";

type Props = ComponentProps<typeof Button> & {
  /** What dropping will do. */
  invitation: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
};

/** A button that picks files. While it is shown, files can be dropped anywhere on the page. */
export function FileInput({ invitation, multiple, onFiles, ...button }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const dragging = useFileDrop(onFiles);
  return (
    <>
      <Button icon={Paperclip} onClick={() => input.current?.click()} {...button} />
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) onFiles([...currentTarget.files]);
          currentTarget.value = "";
        }}
      />
      {dragging &&
        createPortal(
          <div className="drop-target serif">
            <Upload /> {invitation}
          </div>,
          document.body,
        )}
    </>
  );
}

function useFileDrop(onFiles: (files: File[]) => void): boolean {
  // Every element that the pointer crosses is entered and left, so count them.
  const [depth, setDepth] = useState(0);
  const deliver = useEffectEvent(onFiles);
  useEffect(() => {
    const listening = new AbortController();
    function on(
      type: `drag${"enter" | "over" | "leave"}` | "drop",
      act?: (data: DataTransfer) => void,
    ) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    }
    on("dragenter", () => setDepth((depth) => depth + 1));
    on("dragleave", () => setDepth((depth) => depth - 1));
    on("dragover");
    on("drop", async (data) => {
      setDepth(0);
      deliver(await droppedFiles(data));
    });
    return () => listening.abort();
  }, []);
  return depth > 0;
}
