import { type ReactNode, useEffect } from "react";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Ibid`;
  }, [title]);
}

type Props = { title: string; lead?: string; actions?: ReactNode; children: ReactNode };

export function Page({ title, lead, actions, children }: Props) {
  useTitle(title);
  return (
    <div className="page stack">
      <header className="page-header">
        <div>
          <h1 dir="auto">{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** A titled part of a page. */
export function Part({ title, lead, children }: Omit<Props, "actions">) {
  return (
    <section className="part">
      <header>
        <h2>{title}</h2>
        {lead && <p className="muted small">{lead}</p>}
      </header>
      {children}
    </section>
  );
}
