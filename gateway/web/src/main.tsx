import "@fontsource-variable/inter/wght.css";
import "@fontsource/newsreader/400.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { signInByLink } from "./account/link";
import { queries } from "./api/queries";
import { applyTheme } from "./shell/theme";

applyTheme();
const linkProblem = await signInByLink();

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App linkProblem={linkProblem} />
    </QueryClientProvider>
  </StrictMode>,
);
