import type { User } from "@proto/accounts_pb";
import { LogOut, Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useAction, useCall } from "@/api/queries";
import { accounts, research } from "@/api/services";
import { isActive } from "@/run/states";
import { IconButton } from "@/ui/buttons";
import { Failure, Spinner } from "@/ui/states";
import { Logo } from "./Logo";
import { MAIN_PLACES, OTHER_PLACES } from "./places";

type Props = { user: User; onSearch: () => void; onLeave: () => void };

export function Sidebar({ user, onSearch, onLeave }: Props) {
  const [here] = useLocation();
  const latest = useCall(research.listRuns, { pageSize: 12 }, ({ runs }) => runs.some(isActive));
  const recent = latest.data?.runs ?? [];
  // Loading the page afresh leaves nothing of this user's in memory.
  const signOut = useAction(accounts.deleteSession, () => location.assign("/"));

  function link(path: string, content: ReactNode) {
    const current = here === path || here.startsWith(`${path}/`) ? "page" : undefined;
    return (
      <Link key={path} href={path} className="place" aria-current={current} onClick={onLeave}>
        {content}
      </Link>
    );
  }

  function place({ path, label, icon: Icon }: (typeof MAIN_PLACES)[number]) {
    return link(
      path,
      <>
        <Icon /> {label}
      </>,
    );
  }

  return (
    <nav className="sidebar" aria-label="Main">
      <Link href="/" onClick={onLeave}>
        <Logo />
      </Link>
      <button type="button" className="place search" onClick={onSearch}>
        <Search /> <span className="grow">Search</span> <kbd>Ctrl K</kbd>
      </button>
      {MAIN_PLACES.map(place)}
      <div className="recent">
        {recent.length > 0 && <p className="eyebrow">Recent</p>}
        {recent.map((run) =>
          link(
            `/runs/${run.id}`,
            <>
              <span className="clipped grow" dir="auto" title={run.question}>
                {run.question}
              </span>
              {isActive(run) && <Spinner />}
            </>,
          ),
        )}
      </div>
      {OTHER_PLACES.map(place)}
      <Failure error={signOut.error} />
      <div className="who">
        <span className="clipped grow">{user.email || "Owner"}</span>
        <IconButton
          icon={LogOut}
          label="Sign out"
          onClick={() => signOut.mutate({ id: "current" })}
        />
      </div>
    </nav>
  );
}
