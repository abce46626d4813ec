import { useEffect, useState } from "react";
import { usePages } from "@/api/queries";
import { research } from "@/api/services";

/** The runs whose question holds `text`, searched for once typing pauses. */
export function useHistory(text: string) {
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQuery(text.trim()), 150);
    return () => clearTimeout(timer);
  }, [text]);
  return usePages(research.listRuns, { query }, (page) => page.runs);
}
