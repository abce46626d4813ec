import { useLocation } from "wouter";
import { useAction } from "@/api/queries";
import { research } from "@/api/services";

/** Starts a run, and goes to watch it. */
export function useStartRun() {
  const [, navigate] = useLocation();
  return useAction(research.createRun, (run) => navigate(`/runs/${run.id}`));
}
