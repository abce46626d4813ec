import "./library.css";
import type { Workspace } from "@proto/library_pb";
import { lazy } from "react";
import { Link, useLocation } from "wouter";
import { call } from "@/api/client";
import { useCall } from "@/api/queries";
import { library } from "@/api/services";
import { figure, percent } from "@/format";
import { DeleteButton } from "@/ui/Dialog";
import { Stats } from "@/ui/data";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { Tabs } from "@/ui/Tabs";
import { useUploads } from "@/uploads/useUploads";
import { Documents } from "./Documents";
import { Passages } from "./Passages";

const KnowledgeGraph = lazy(() => import("./graph/KnowledgeGraph"));

export default function WorkspacePage({ id }: { id: string }) {
  const workspace = useCall(library.getWorkspace, { id });
  return <Loaded query={workspace}>{(found) => <WorkspaceView workspace={found} />}</Loaded>;
}

function WorkspaceView({ workspace }: { workspace: Workspace }) {
  const { id } = workspace;
  const [, navigate] = useLocation();
  // Kept here, so that looking at another tab loses no file's status.
  const uploads = useUploads(async () => id);
  const actions = (
    <>
      <DeleteButton
        label="Delete this workspace"
        action={() => call(library.deleteWorkspace, { id }).then(() => navigate("/library"))}
      >
        Its documents and its graph will be erased. Reports keep the passages that they cite.
      </DeleteButton>
      <Link className="button" data-tone="primary" href={`/?workspace=${id}`}>
        Ask this workspace
      </Link>
    </>
  );
  return (
    <Page title={workspace.name} actions={actions}>
      <Stats
        of={{
          Documents: figure(workspace.documents),
          Passages: figure(workspace.passages),
          Runs: figure(workspace.runs),
          Confidence: workspace.runs ? percent(workspace.meanConfidence) : "–",
          Entities: figure(workspace.entities),
          Relations: figure(workspace.relations),
        }}
      />
      <Tabs
        label="Views of the workspace"
        tabs={[
          { id: "documents", label: "Documents", content: <Documents id={id} uploads={uploads} /> },
          { id: "search", label: "Search", content: <Passages id={id} /> },
          {
            id: "graph",
            label: "Knowledge graph",
            content: <KnowledgeGraph workspace={workspace} />,
          },
        ]}
      />
    </Page>
  );
}
