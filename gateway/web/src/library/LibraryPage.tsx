import "./library.css";
import { FolderOpen, Plus } from "lucide-react";
import { Link, useLocation } from "wouter";
import { useAction, usePages } from "@/api/queries";
import { library } from "@/api/services";
import { count, dotted } from "@/format";
import { Button } from "@/ui/buttons";
import { submitting } from "@/ui/fields";
import { Page } from "@/ui/Page";
import { Empty, Failure, Loaded } from "@/ui/states";

export default function LibraryPage() {
  const [, navigate] = useLocation();
  const workspaces = usePages(library.listWorkspaces, {}, (page) => page.workspaces);
  const create = useAction(library.createWorkspace, ({ id }) => navigate(`/library/${id}`));
  return (
    <Page
      title="Library"
      lead="A workspace keeps documents to ask about, and a graph of what your research on them has established."
    >
      <form
        className="inline-form"
        onSubmit={submitting(({ text }) => create.mutate({ name: text("name") }))}
      >
        <input
          className="input"
          name="name"
          dir="auto"
          aria-label="Name of a new workspace"
          placeholder="Name a new workspace"
          required
        />
        <Button type="submit" tone="primary" icon={Plus} busy={create.isPending}>
          Create
        </Button>
      </form>
      <Failure error={create.error} />
      <Loaded query={workspaces}>
        {(all) =>
          all.length ? (
            <div className="cards">
              {all.map(({ id, name, documents, runs, entities }) => (
                <Link key={id} href={`/library/${id}`} className="card workspace">
                  <FolderOpen />
                  <h2 className="clipped" dir="auto">
                    {name}
                  </h2>
                  <p className="muted small">
                    {dotted(
                      count(documents, "document"),
                      count(runs, "run"),
                      count(entities, "entity", "entities"),
                    )}
                  </p>
                </Link>
              ))}
            </div>
          ) : (
            <Empty icon={FolderOpen} title="No workspaces yet">
              Name one above, then drop your files into it.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
