import * as Radix from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { Boundary } from "./states";

export type Tab = { id: string; label: string; count?: number; content: ReactNode };

/** The open tab is kept in the address, so that it survives a reload. */
export function useOpenTab(): [string | null, (id: string) => void] {
  const [params, setParams] = useSearchParams();
  return [params.get("tab"), (tab) => setParams({ tab }, { replace: true })];
}

/** On a phone the tabs scroll sideways. `scrollIntoView` would move the page too. */
function centre(tab: HTMLElement | null): void {
  const list = tab?.parentElement;
  list?.scrollTo({ left: (tab?.offsetLeft ?? 0) - list.clientWidth / 3 });
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const [asked, open] = useOpenTab();
  const current = tabs.find((tab) => tab.id === asked) ?? tabs[0];
  return (
    <Radix.Root value={current?.id} onValueChange={open}>
      <Radix.List className="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.id} value={tab.id} ref={tab === current ? centre : undefined}>
            {tab.label} {!!tab.count && <span className="count">{tab.count}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map((tab) => (
        <Radix.Content key={tab.id} value={tab.id} className="tab stack">
          <Boundary>{tab.content}</Boundary>
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
