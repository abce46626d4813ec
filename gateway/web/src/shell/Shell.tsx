import "./shell.css";
import type { User } from "@proto/accounts_pb";
import { Menu, Search } from "lucide-react";
import { lazy, type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { IconButton } from "@/ui/buttons";
import { Dialog } from "@/ui/Dialog";
import { Boundary } from "@/ui/states";
import { Logo } from "./Logo";
import { Sidebar } from "./Sidebar";

const Palette = lazy(() => import("./Palette"));

export function Shell({ user, children }: { user: User; children: ReactNode }) {
  const [path] = useLocation();
  const [overlay, setOverlay] = useState<"menu" | "palette">();
  const [search, close] = [() => setOverlay("palette"), () => setOverlay(undefined)];
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOverlay((open) => (open === "palette" ? undefined : "palette"));
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  // Each new page starts at its top.
  useEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [path]);

  const sidebar = <Sidebar user={user} onSearch={search} onLeave={close} />;
  return (
    <div className="shell">
      <a className="skip button" href="#main">
        Skip to content
      </a>
      <header className="top-bar">
        <IconButton icon={Menu} label="Menu" onClick={() => setOverlay("menu")} />
        <Link href="/">
          <Logo />
        </Link>
        <IconButton icon={Search} label="Search" onClick={search} />
      </header>
      {sidebar}
      <main id="main" ref={main} tabIndex={-1}>
        <Boundary key={path}>{children}</Boundary>
      </main>
      {overlay === "menu" && (
        <Dialog label="Menu" className="drawer" onClose={close}>
          {sidebar}
        </Dialog>
      )}
      {overlay === "palette" && (
        <Boundary>
          <Palette onClose={close} />
        </Boundary>
      )}
    </div>
  );
}
