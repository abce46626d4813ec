/** What a view shows while it is loading, when it is empty and when it has failed. */
import { CircleAlert, Info, LoaderCircle, type LucideIcon } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}

export function Loading({ children = "Loading…" }: { children?: string }) {
  return (
    <p className="loading" role="status">
      <Spinner /> {children}
    </p>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; children: ReactNode };

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <p className="serif">{title}</p>
      <div className="muted">{children}</div>
    </div>
  );
}

export function Notice({
  icon: Icon = Info,
  children,
}: {
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <div className="notice" role="status">
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** The server's messages put commands and settings between backticks. */
export function Message({ text }: { text: string }) {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** Shows nothing unless there is an error. */
export function Failure({
  error,
  retry,
}: {
  error?: { message: string } | null;
  retry?: () => void;
}) {
  if (!error) return null;
  return (
    <div className="notice failure" role="alert">
      <CircleAlert />
      <div>
        <Message text={error.message} />
      </div>
      {retry && (
        <button type="button" className="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

type Query<Data> = {
  data: Data | undefined;
  error: Error | null;
  refetch: () => void;
  hasNextPage?: boolean;
  fetchNextPage?: () => void;
};

/** A query's data once it has come, with a way to its next page if it has one. */
export function Loaded<Data>(props: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, refetch, hasNextPage, fetchNextPage } = props.query;
  return (
    <>
      <Failure error={error} retry={refetch} />
      {data === undefined ? !error && <Loading /> : props.children(data)}
      {hasNextPage && (
        <button type="button" className="button more" onClick={() => fetchNextPage?.()}>
          Show more
        </button>
      )}
    </>
  );
}

/** Holds a lazily loaded view, whose code can fail to arrive, as after an upgrade. */
export class Boundary extends Component<{ children: ReactNode }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (this.state.failed) {
      const message = "This view could not be shown. Trying again reloads the page.";
      return <Failure error={{ message }} retry={() => location.reload()} />;
    }
    return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
  }
}
