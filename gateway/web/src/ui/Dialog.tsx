import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type MouseEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { refresh } from "@/api/queries";
import { Button, IconButton } from "./buttons";
import { Failure } from "./states";

type Props = { label: string; className?: string; onClose: () => void; children: ReactNode };

/** The browser's own modal, which traps focus and closes on Escape. Open while it is mounted. */
export function Dialog({ label, className = "stack", onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onMouseDown={(event) => onBackdrop(event) && onClose()}
      onClose={(event) => event.currentTarget.open || onClose()}
    >
      {children}
    </dialog>
  );
}

function onBackdrop({ currentTarget, clientX: x, clientY: y }: MouseEvent): boolean {
  const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
  return x < left || x > right || y < top || y > bottom;
}

type DeleteProps = {
  label: string;
  /** What will be lost. */
  children: ReactNode;
  action: () => Promise<unknown>;
  spelledOut?: boolean;
};

/** Asks before doing something that cannot be undone. */
export function DeleteButton({ label, children, action, spelledOut }: DeleteProps) {
  const [asking, setAsking] = useState(false);
  const [open, close] = [() => setAsking(true), () => setAsking(false)];
  const deletion = useMutation({
    mutationFn: action,
    onSuccess() {
      close();
      refresh();
    },
  });
  return (
    <>
      {spelledOut ? (
        <Button icon={Trash2} onClick={open}>
          {label}
        </Button>
      ) : (
        <IconButton icon={Trash2} label={label} onClick={open} />
      )}
      {asking && (
        <Dialog label={label} onClose={close}>
          <h2>{label}?</h2>
          <p className="muted">{children} This cannot be undone.</p>
          <Failure error={deletion.error} />
          <div className="row end">
            <Button onClick={close}>Keep</Button>
            <Button tone="danger" busy={deletion.isPending} onClick={() => deletion.mutate()}>
              {label.split(" ")[0]}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
