import { Command } from "cmdk";
import { FileText, Search } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { day } from "@/format";
import { useHistory } from "@/history/useHistory";
import { Dialog } from "@/ui/Dialog";
import { Failure, Spinner } from "@/ui/states";
import { MAIN_PLACES, OTHER_PLACES } from "./places";

/** Ctrl-K: finds a past question or a page. */
export default function Palette({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [text, setText] = useState("");
  const [picked, setPicked] = useState("");
  const history = useHistory(text);
  const runs = history.data?.slice(0, 8) ?? [];
  const places = [...MAIN_PLACES, ...OTHER_PLACES].filter(({ label }) =>
    label.toLowerCase().includes(text.trim().toLowerCase()),
  );
  const paths = [...runs.map((run) => `/runs/${run.id}`), ...places.map(({ path }) => path)];

  function go(path: string) {
    onClose();
    navigate(path);
  }

  return (
    <Dialog label="Search" className="palette" onClose={onClose}>
      <Command
        label="Search your research"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={paths.includes(picked) ? picked : (paths[0] ?? "")}
        onValueChange={setPicked}
      >
        <div className="palette-input">
          {history.isFetching ? <Spinner /> : <Search />}
          <Command.Input value={text} onValueChange={setText} placeholder="Search your research" />
          <kbd>Esc</kbd>
        </div>
        <Failure error={history.error} retry={history.refetch} />
        <Command.List>
          {runs.map((run) => (
            <Command.Item key={run.id} value={`/runs/${run.id}`} onSelect={go}>
              <FileText />
              <bdi className="clipped grow">{run.question}</bdi>
              <span className="muted small">{day(run.created)}</span>
            </Command.Item>
          ))}
          {places.map(({ path, label, icon: Icon }) => (
            <Command.Item key={path} value={path} onSelect={go}>
              <Icon /> {label}
            </Command.Item>
          ))}
        </Command.List>
        {!paths.length && history.isSuccess && (
          <p className="loading">No question holds those words. Try fewer.</p>
        )}
      </Command>
    </Dialog>
  );
}
