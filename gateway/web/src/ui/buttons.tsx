import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Check, Copy, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./states";

type Props = ComponentProps<"button"> & {
  icon?: LucideIcon;
  tone?: "primary" | "quiet" | "danger";
  busy?: boolean;
};

export function Button({ icon: Icon, tone, busy, disabled, children, ...rest }: Props) {
  return (
    <button type="button" className="button" data-tone={tone} disabled={disabled || busy} {...rest}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { icon: LucideIcon; label: string }) {
  return <Button className="button icon" tone="quiet" aria-label={label} title={label} {...rest} />;
}

export function SendButton(props: Props & { label: string }) {
  return <IconButton type="submit" tone="primary" icon={ArrowUp} {...props} />;
}

export function CopyButton({ text }: { text: string }) {
  const copy = useMutation({
    mutationFn: () => navigator.clipboard.writeText(text),
    onSuccess: () => void setTimeout(() => copy.reset(), 2000),
  });
  // Browsers keep the clipboard from pages that are served over plain HTTP from another machine.
  const outcome = copy.isError ? "Blocked: select it to copy" : copy.isSuccess && "Copied";
  return (
    <Button icon={copy.isSuccess ? Check : Copy} onClick={() => copy.mutate()} aria-live="polite">
      {outcome || "Copy"}
    </Button>
  );
}

export const isWebAddress = (url: string) => /^https?:\/\//i.test(url);

/** Addresses come from pages and search engines, so only web ones become links. */
export function OutsideLink({ url, children }: { url: string; children: ReactNode }) {
  if (!isWebAddress(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
