import "./ask.css";
import { Run_Depth } from "@proto/run_pb";
import { Cpu, FolderOpen, Globe, GlobeOff, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useCall } from "@/api/queries";
import { library, research } from "@/api/services";
import { DEPTHS } from "@/run/states";
import { useStartRun } from "@/run/useStartRun";
import { Button, IconButton, SendButton } from "@/ui/buttons";
import { Picker, Prompt, Segmented, submitting } from "@/ui/fields";
import { useTitle } from "@/ui/Page";
import { Failure } from "@/ui/states";
import { FileInput } from "@/uploads/FileInput";
import { UploadList } from "@/uploads/UploadList";
import { Options, readOptions } from "./Options";
import { useAttachments } from "./useAttachments";
import { Welcome } from "./Welcome";

export function AskPage() {
  useTitle("New research");
  const [params] = useSearchParams();
  const [question, setQuestion] = useState(params.get("q") ?? "");
  const [workspace, setWorkspace] = useState(params.get("workspace") ?? "");
  const [depth, setDepth] = useState(Run_Depth.AUTO);
  const [web, setWeb] = useState(!workspace);
  const [unfolded, setUnfolded] = useState(false);
  const files = useAttachments();
  const start = useStartRun();
  const overview = useCall(research.getOverview, {});
  const workspaces = useCall(library.listWorkspaces, { pageSize: 200 });

  const ask = submitting((entries) =>
    start.mutate({
      ...readOptions(entries),
      question: question.trim(),
      depth,
      noWeb: !web,
      workspace,
      model: entries.text("model"),
      attachments: files.id,
    }),
  );

  return (
    <div className="glow">
      <div className="ask stack">
        <header>
          <h1>What do you want to know?</h1>
          <p className="muted">
            Every sentence of the answer is checked against the passage it cites.
          </p>
        </header>
        <form className="composer" onSubmit={ask} onInvalid={() => setUnfolded(true)}>
          <Prompt
            label="Question"
            placeholder="Ask a question, or drop in files"
            value={question}
            onChange={(event) => setQuestion(event.target.value)}
            autoFocus
          />
          <UploadList uploads={files.list} removal="Remove" onRemove={files.remove} />
          <div className="toolbar">
            <Segmented label="Depth" options={DEPTHS} value={depth} onChange={setDepth} />
            <Button
              tone="quiet"
              icon={web ? Globe : GlobeOff}
              aria-pressed={web}
              onClick={() => setWeb(!web)}
            >
              Web
            </Button>
            <Picker
              label="Workspace"
              icon={FolderOpen}
              value={workspace}
              onChange={(event) => setWorkspace(event.target.value)}
            >
              <option value="">No workspace</option>
              {workspaces.data?.workspaces.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Picker>
            {!!overview.data?.models.length && (
              <Picker label="Model" icon={Cpu} name="model">
                <option value="">Any model</option>
                {overview.data.models.map((model) => (
                  <option key={model}>{model}</option>
                ))}
              </Picker>
            )}
            <div className="toolbar-end">
              <FileInput
                className="button icon"
                tone="quiet"
                aria-label="Attach files"
                title="Attach files"
                invitation="Drop files to ask about them"
                multiple
                onFiles={files.add}
              />
              <IconButton
                icon={SlidersHorizontal}
                label="More options"
                aria-expanded={unfolded}
                onClick={() => setUnfolded(!unfolded)}
              />
              <SendButton
                label="Research"
                disabled={!question.trim()}
                busy={start.isPending || files.busy}
              />
            </div>
          </div>
          <Options hidden={!unfolded} fresh={params.has("fresh")} />
        </form>
        <p className="muted small hint">
          {DEPTHS.find(({ value }) => value === depth)?.hint}{" "}
          {scopeHint(web, !!(workspace || files.id))}
        </p>
        <Failure error={start.error ?? files.error ?? overview.error ?? workspaces.error} />
        {overview.data && <Welcome overview={overview.data} onExample={setQuestion} />}
      </div>
    </div>
  );
}

function scopeHint(web: boolean, files: boolean): string {
  if (web) return files ? "Reads your files and the web." : "Reads the web.";
  return files
    ? "Reads only your files."
    : "With no web and no files, nothing can be cited or checked.";
}
