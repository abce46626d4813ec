import { Search, SearchX } from "lucide-react";
import { useAction } from "@/api/queries";
import { library } from "@/api/services";
import { dotted } from "@/format";
import { Button } from "@/ui/buttons";
import { submitting } from "@/ui/fields";
import { Empty, Failure } from "@/ui/states";

export function Passages({ id }: { id: string }) {
  const search = useAction(library.searchWorkspace);
  return (
    <>
      <form
        className="inline-form"
        onSubmit={submitting(({ text }) => search.mutate({ id, query: text("query") }))}
      >
        <input
          className="input"
          type="search"
          name="query"
          dir="auto"
          aria-label="Search the documents"
          placeholder="A question or keywords"
          required
        />
        <Button type="submit" icon={Search} busy={search.isPending}>
          Search
        </Button>
      </form>
      <Failure error={search.error} />
      {search.isIdle && (
        <Empty icon={Search} title="Find a passage">
          This searches the documents by meaning and by words. It calls no model provider.
        </Empty>
      )}
      {search.data?.passages.length === 0 && (
        <Empty icon={SearchX} title="Nothing matches">
          Try other words, or add documents.
        </Empty>
      )}
      {search.data?.passages.map(({ text, fileName, page }, index) => (
        <figure key={index} className="card stack">
          <blockquote dir="auto">{text}</blockquote>
          <figcaption className="muted small">
            {dotted(fileName, page && `page ${page}`)}
          </figcaption>
        </figure>
      ))}
    </>
  );
}
